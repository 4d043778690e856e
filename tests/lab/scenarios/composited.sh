# shellcheck shell=bash
# A game that never waits for the GPU itself, but for a buffer from the compositor.
set -euo pipefail
cd /tmp
lab-fakegpu
taskset -c 0 ringside report --format json -o composited.json --record composited.data \
    --channels sched,irq,gpu,frames --gpu-sources none -- \
    taskset -c 1 test-composited 20 >truth
cp composited.* truth "$OUT"
