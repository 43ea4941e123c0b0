#!/bin/sh
# A figure for a paper: a recording with poses as one surface, on a transparent background.
#   samples/figure.sh RECORDING FIGURE.png [OPTION]...
# Turn it with --preview-angle 30,15, and close in on a part with --crop; -v shows the whole box.
set -eu
recording=$1 figure=$2
shift 2
exec rgbd2ply "$recording" --fuse --edge-filter --smooth \
    --preview "$figure" --preview-size 2000x1500 --preview-background none "$@"
