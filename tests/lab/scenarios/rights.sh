# shellcheck shell=bash
# With CPU 1 of 3 offline: as root, then as nobody at each level of perf_event_paranoid.
set -euo pipefail
cd /tmp

# measure NAME [PREFIX...]: the load outlives the window, because polling cannot see the last
# stretch of a thread that has exited.
measure() {
    local name=$1
    shift
    "$@" ringside report --format json -o "$name.json" --duration 2s -- test-workload pair 60s
    killall test-workload
    "$@" ringside doctor >"$name.doctor"
}

echo 0 >/sys/devices/system/cpu/cpu1/online
measure root

for level in 3 2 -1; do
    echo "$level" >/proc/sys/kernel/perf_event_paranoid
    ((level >= 0)) || chmod -R a+rX /sys/kernel/tracing
    measure "level-$level" setpriv --reuid=65534 --regid=65534 --clear-groups
done
cp ./*.json ./*.doctor "$OUT"
