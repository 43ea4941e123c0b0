#!/bin/sh
# Converts a recording with GNU parallel, a shard a job.
#   samples/parallel-shards.sh SHARDS RECORDING OUTPUT [OPTION]...
# With GPUS=4, four jobs run at once, each on an NVIDIA GPU of its own.
# With PARALLEL="--sshlogin a,b --workdir .", they run on machines that share these folders.
set -eu
shards=$1 recording=$2 output=$3
shift 3
set -- "${RGBD2PLY:-rgbd2ply}" "$recording" -o "$output" --skip-existing --shard "{}/$shards" "$@"
if [ -n "${GPUS:-}" ]; then
    # shellcheck disable=SC2016 # the expression is for parallel
    set -- --jobs "$GPUS" env 'CUDA_VISIBLE_DEVICES={= $_ = slot() - 1 =}' "$@"
fi
seq 0 $((shards - 1)) | parallel --quote "$@"
