# shellcheck shell=bash
# Two GPUs whose rings have the same names work at once, each with loads of its own.
set -euo pipefail
cd /tmp
lab-fakegpu 2
ringside report --format json -o two.json --record two.data --channels sched,gpu -- sh -c '
    gpuload gfx 60 30000 2 & gpuload sdma0 70 45000 &
    export GPULOAD_SECOND=1
    gpuload gfx 50 60000 & gpuload gfx 80 35000 & gpuload sdma0 45 40000 2; wait'
cp two.* /proc/fakegpu_truth /proc/fakegpu.1_truth "$OUT"
