# shellcheck shell=bash
# Two clients share gfx, with jobs queued behind each other, and a third uses sdma0.
set -euo pipefail
cd /tmp
ringside report --format json -o no-gpu.json --channels gpu -- true

lab-fakegpu
cp "$(command -v gpuload)" compositor
mkfifo start finished
(read -r <start && ./compositor gfx 60 3000 && echo >finished) &
ringside report --format json -o engines.json -- \
    sh -c 'echo >start; gpuload gfx 60 4000 2 & gpuload sdma0 60 8000; wait; read -r _ <finished'
cat /proc/fakegpu_truth >truth.csv
cp ./*.json truth.csv "$OUT"
