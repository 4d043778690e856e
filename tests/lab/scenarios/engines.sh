# shellcheck shell=bash
# Two clients share gfx, with jobs queued behind each other, and a third uses sdma0. They are
# measured by job events, by fdinfo, and by fdinfo without rights. Polling misses what a client does
# just before it exits, so they run for long enough that one late poll is a small part of it.
set -euo pipefail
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
    (read -r <start && "$@" ./compositor gfx 300 3000 && echo >finished) &
    "$@" ringside report --format json -o "$name.json" "$options" -- \
        sh -c 'echo >start; gpuload gfx 300 4000 2 & gpuload sdma0 300 8000; wait; read -r _ <finished'
    sed -n "1p; $((logged + 2)),\$p" /proc/fakegpu_truth >"$name.csv"
    logged=$(($(wc -l </proc/fakegpu_truth) - 1))
}

measure traced --gpu-sources=fdinfo
measure polled --channels=sched
measure no-rights --gpu-sources=fdinfo setpriv --reuid=65534 --regid=65534 --clear-groups
cp ./*.json ./*.csv "$OUT"
