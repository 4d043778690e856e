# shellcheck shell=bash
# Unwinds a program that has no frame pointers.
set -euo pipefail
cd /tmp
ringside record --stacks dwarf -o stacks.data -- nested 3000
ringside export stacks.data --format folded -o - >stacks.folded
cp stacks.folded "$OUT"
