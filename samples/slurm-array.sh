#!/bin/sh
# Converts a recording as a Slurm array job, a shard a task. Submit it again to finish what is left.
#   sbatch --array=0-7 [--gpus-per-task=1] samples/slurm-array.sh RECORDING OUTPUT [OPTION]...
# To run only some tasks of eight again, set SHARDS=8.
#SBATCH --job-name=rgbd2ply
#SBATCH --ntasks=1
set -eu
recording=$1 output=$2
shift 2
exec "${RGBD2PLY:-rgbd2ply}" "$recording" -o "$output" --skip-existing \
    --shard "$SLURM_ARRAY_TASK_ID/${SHARDS:-$SLURM_ARRAY_TASK_COUNT}" "$@"
