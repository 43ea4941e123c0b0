"""Clouds by OpenCV and NumPy: video_script.py DEPTH-DIR VIDEO CAMERA OUTPUT PROCESSES

Each process decodes only its own span of the video.
"""

import os
import sys

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import cv2  # noqa: E402

from numpy_cloud import write_cloud  # noqa: E402

folder, path, numbers, output = sys.argv[1:5]
camera, processes = tuple(map(float, numbers.split(","))), int(sys.argv[5])
share = next((child for child in range(1, processes) if os.fork() == 0), 0)
first, end = (len(os.listdir(folder)) * part // processes for part in (share, share + 1))
cv2.setNumThreads(1)
video = cv2.VideoCapture(path)
video.set(cv2.CAP_PROP_POS_FRAMES, first)
for number in range(first, end):
    depth = cv2.imread(f"{folder}/{number}.png", cv2.IMREAD_UNCHANGED)
    color = cv2.cvtColor(cv2.resize(video.read()[1], depth.shape[::-1]), cv2.COLOR_BGR2RGB)
    write_cloud(f"{output}/{number}.ply", depth, color, camera)
os._exit(share == 0 and any(os.wait()[1] for _ in range(1, processes)))
