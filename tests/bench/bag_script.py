"""A bag's clouds by rosbags and NumPy, at their best: bag_script.py BAG SCALE OUTPUT PROCESSES

Each process reads only its own span of time, so no chunk is decompressed twice.
"""

import os
import sys

os.environ["OPENBLAS_NUM_THREADS"] = "1"

from rosbags.rosbag1 import Reader  # noqa: E402
from rosbags.typesys import Stores, get_typestore  # noqa: E402

from numpy_cloud import write_cloud  # noqa: E402

path, scale, output, processes = sys.argv[1], float(sys.argv[2]), sys.argv[3], int(sys.argv[4])
store = get_typestore(Stores.ROS1_NOETIC)
share = next((child for child in range(1, processes) if os.fork() == 0), 0)
with Reader(path) as reader:
    topics = {connection.topic: connection for connection in reader.connections}
    depths, colors = topics["/camera/depth/image_raw"], topics["/camera/color/image_raw"]
    info, _, content = next(reader.messages([topics["/camera/depth/camera_info"]]))
    k = store.deserialize_ros1(content, info.msgtype).K
    times = [entry.time for entry in reader.indexes[depths.id]] + [reader.end_time]
    number, end = (depths.msgcount * part // processes for part in (share, share + 1))
    for connection, _, content in reader.messages([depths, colors], times[number], times[end]):
        image = store.deserialize_ros1(content, connection.msgtype)
        if connection is depths:
            depth = image.data.view("<u2").reshape(image.height, image.width)
        else:
            write_cloud(
                f"{output}/{number}.ply", depth, image.data, (k[0], k[4], k[2], k[5], scale)
            )
            number += 1
os._exit(share == 0 and any(os.wait()[1] for _ in range(1, processes)))
