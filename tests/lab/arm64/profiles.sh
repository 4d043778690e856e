# shellcheck shell=bash
# Samples on the PMU's overflow interrupt, with one load in user mode and one in the kernel.
set -euo pipefail
cd /tmp
ringside report --format json -o profiles.json --group-by process --sample instructions/500000 \
    -- bash -c 'spinner 1000 & reader 1000 & wait'
cp profiles.json "$OUT"
