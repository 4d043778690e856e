# shellcheck shell=bash
# With CPU 1 of 3 offline: as root, then as nobody at each level of perf_event_paranoid.
set -euo pipefail
cd /tmp
echo 0 >/sys/devices/system/cpu/cpu1/online
ringside report --format json -o root.json -- test-workload pair 1.5s

for level in 3 2 -1; do
    echo "$level" >/proc/sys/kernel/perf_event_paranoid
    ((level >= 0)) || chmod -R a+rX /sys/kernel/tracing
    setpriv --reuid=65534 --regid=65534 --clear-groups \
        ringside report --format json -o "level-$level.json" -- test-workload pair 1.5s
done
cp ./*.json "$OUT"
