#!/bin/sh
# A training set: 4096 labelled points for each frame of every recording below ROOT.
#   samples/training-set.sh ROOT OUTPUT [OPTION]...
# Each recording has its label images in labels/. The rows are x y z, nx ny nz, r g b, label.
# Run it again to finish what is left; add --shard 0/8 and so on to share it out.
set -eu
root=$1 output=$2
shift 2
exec rgbd2ply --recursive "$root" -o "$output" --format npy --skip-existing \
    --labels labels --normals --sample 4096 --seed 1 "$@"
