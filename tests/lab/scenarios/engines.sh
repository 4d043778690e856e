# shellcheck shell=bash
# Two clients share gfx, with jobs queued behind each other, and a third uses sdma0. They are
# measured by job events, by fdinfo, and by fdinfo without rights. Polling misses what a client does
# after its last poll, and emulation makes polls slow and so rare. The clients therefore linger.
set -euo pipefail
export GPULOAD_LINGER=1
cd /tmp
ringside report --format json -o no-gpu.json --channels gpu -- true

lab-fakegpu
chmod a+rw /dev/dri/*
cp "$(command -v gpuload)" compositor
mkfifo -m 666 start finished
logged=0

# measure NAME OPTIONS [PREFIX...]
measure() {
    local name=$1 options=$2
    shift 2
    (read -r <start && "$@" ./compositor gfx 200 3000 && echo >finished) &
    "$@" ringside report --format json -o "$name.json" "$options" -- \
        sh -c 'echo >start; gpuload gfx 200 4000 2 & gpuload sdma0 200 8000; wait; read -r _ <finished'
    sed -n "1p; $((logged + 2)),\$p" /proc/fakegpu_truth >"$name.csv"
    logged=$(($(wc -l </proc/fakegpu_truth) - 1))
}

measure traced --gpu-sources=fdinfo
measure polled --channels=sched
measure no-rights --gpu-sources=fdinfo setpriv --reuid=65534 --regid=65534 --clear-groups
cp ./*.json ./*.csv "$OUT"
