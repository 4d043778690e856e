# shellcheck shell=bash
# Makes assets/demo.data and docs/hud.png. The programs are gpuload and test-workload under other
# names, so that they fall into separate domains.
set -euo pipefail
cd /tmp
lab-fakegpu
cp "$(command -v gpuload)" compositor
cp "$(command -v gpuload)" encoder
cp "$(command -v test-workload)" build

cat >game <<'END'
#!/bin/sh
echo >start
ringside-demo 14s &
for microseconds in 5000 6500 8000 9500 8000 6000 4500 6000 8000 9000 7500 6000; do
    gpuload gfx 64 "$microseconds"
done
wait
END
chmod +x game
mkfifo start
(
    read -r <start
    ./compositor gfx 850 1500 &
    (for _ in 1 2 3 4 5; do sleep 1.7 && ./encoder sdma0 40 9000; done) &
    sleep 8.5
    ./build pair 1.5s >/dev/null
) &
ringside --screenshot hud.png -o report.txt --record demo.data --zstd --frequency 199 -- ./game
cp hud.png report.txt demo.data "$OUT"
