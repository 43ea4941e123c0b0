#!/bin/sh
# A hand-held scan, as a folder, a .bag or an .mkv, to one mesh for Blender or the web.
#   samples/scan.sh RECORDING NAME [OPTION]...
# It writes NAME.glb, a picture of it in NAME.png, and the camera's path in NAME-poses.txt.
# For a small object, add --voxel 0.002. Then -v shows the box that it spans; narrow that with --crop.
set -eu
recording=$1 name=$2
shift 2
exec rgbd2ply "$recording" --track --fuse --edge-filter \
    -o "$name.glb" --preview "$name.png" --save-poses "$name-poses.txt" "$@"
