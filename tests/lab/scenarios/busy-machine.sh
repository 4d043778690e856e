# shellcheck shell=bash
# Makes tests/fixtures/busy-machine.data, which the fuzz targets start from: a little of everything.
set -euo pipefail
cd /tmp
lab-fakegpu
lab-kvm
mkdir /sys/fs/cgroup/lxc.payload.web
# shellcheck disable=SC2016 # The inner shell expands these.
ringside record -o "$OUT/busy-machine.data" -e page_faults --frame-fifo steps -- bash -c '
    kvmspin 1 20 >/dev/null & gpuload gfx 10 4000 2 >/dev/null &
    echo $$ >/sys/fs/cgroup/lxc.payload.web/cgroup.procs
    for pause in 1 1 1 1 1 1 9 1; do echo >steps; sleep 0.0$pause; done
    wait'
