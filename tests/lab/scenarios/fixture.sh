# shellcheck shell=bash
# Makes a recording for tests/fixtures, with its live report and the device's log. Each version of
# the format gets one, once: those of earlier versions are never made again.
set -euo pipefail
cd /tmp
lab-fakegpu
ringside report --format json -o format.json --record format.data --frequency 199 -- sh -c '
    gpuload gfx 20 4000 2 & gpuload sdma0 20 8000; wait
    ringside ctl mark "half way"; ringside ctl pause irq; test-workload pair 0.1s; ringside ctl resume irq'
cat /proc/fakegpu_truth >format.truth.csv
cp format.* "$OUT"
