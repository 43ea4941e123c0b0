#!/bin/sh
# Runs samples/slurm-array.sh on a private one-node Slurm on loopback. Slurm needs root.
set -eu
RGBD2PLY=$(realpath "$1")
samples=$(realpath "$(dirname "$0")/../samples")
work=$(mktemp -d)
chmod 755 "$work"
cd "$work"
SLURM_CONF=$work/slurm.conf
export RGBD2PLY SLURM_CONF
daemons=
trap 'kill $daemons; wait; rm -rf "$work"' EXIT

cat >slurm.conf <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$work/munge.socket
SlurmUser=root
StateSaveLocation=$work
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
MpiDefault=none
NodeName=node NodeHostname=$(hostname -s) NodeAddr=127.0.0.1 CPUs=1
PartitionName=all Nodes=node Default=YES
END
echo CgroupPlugin=cgroup/v1 >cgroup.conf
mungekey --create --keyfile munge.key
munged --foreground --force --key-file munge.key --socket "$work/munge.socket" \
    --pid-file munge.pid --seed-file munge.seed 2>munge.log &
daemons=$!
timeout 10 sh -c 'until [ -S munge.socket ]; do sleep 0.1; done'
slurmctld -D -i >slurmctld.log 2>&1 &
daemons="$daemons $!"
slurmd -D -N node >slurmd.log 2>&1 &
daemons="$daemons $!"

timeout 120 sbatch --wait --array=0-1 "$samples/slurm-array.sh" "$samples/room" sharded ||
    { tail ./*.log ./*.out; exit 1; }
"$RGBD2PLY" -q "$samples/room" -o whole
diff -r sharded whole
grep -h 'points from' slurm-*.out
echo "The array job's clouds equal those of one run."
