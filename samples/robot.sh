#!/bin/sh
# A fixed camera on a robot: what lies on the table, in the robot's axes, for as long as frames come.
#   camera-driver | samples/robot.sh CALIBRATION CAMERA-POSE [OPTION]...
# CAMERA-POSE is a file with the camera's pose in the robot's frame, such as a 4x4 matrix.
# Send DEPTH<tab>COLOR<tab>latest.pcd for each frame, and read a line of JSON once its cloud is there.
# For one object alone, send its instance mask in a fourth column, and add --mask-id 2.
set -eu
calibration=$1 pose=$2
shift 2
exec rgbd2ply --list - --json --camera "$calibration" --transform "$pose" \
    --edge-filter --crop 0.2,1,-0.5,0.5,0.01,0.5 --voxel 0.005 "$@"
