# shellcheck shell=bash
# The stalls that need a GPU or a quota.
set -euo pipefail
cd /tmp
lab-fakegpu
echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
mkdir /sys/fs/cgroup/game
echo '1000000 1000000' >/sys/fs/cgroup/game/cpu.max
taskset -c 0 ringside report --format json -o stalls.json --record stalls.data --frequency 99 -- \
    taskset -c 1 test-stalls 7 102 quota,gpu,rival /sys/fs/cgroup/game >truth
cp stalls.* truth "$OUT"
