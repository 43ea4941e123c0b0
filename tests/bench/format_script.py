"""Clouds by OpenCV and NumPy: format_script.py FOLDER DEPTH COLOR CAMERA OUTPUT PROCESSES"""

import os
import sys

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import cv2  # noqa: E402
import numpy as np  # noqa: E402

from numpy_cloud import write_cloud  # noqa: E402

folder, depth_ending, color_ending, numbers, output = sys.argv[1:6]
camera, processes = tuple(map(float, numbers.split(","))), int(sys.argv[6])
share = next((child for child in range(1, processes) if os.fork() == 0), 0)
cv2.setNumThreads(1)
for number in range(share, len(os.listdir(folder)) // 2, processes):
    path = f"{folder}/{number}.{depth_ending}"
    if path.endswith("csv"):
        depth = np.loadtxt(path, np.uint16, delimiter=",")
    elif path.endswith("npz"):
        depth = np.load(path)["depth"]
    else:
        depth = cv2.imread(path, cv2.IMREAD_UNCHANGED).astype(np.uint16, copy=False)
    color = cv2.cvtColor(cv2.imread(f"{folder}/{number}.{color_ending}"), cv2.COLOR_BGR2RGB)
    write_cloud(f"{output}/{number}.ply", depth, color, camera)
os._exit(share == 0 and any(os.wait()[1] for _ in range(1, processes)))
