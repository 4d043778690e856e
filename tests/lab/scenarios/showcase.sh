# shellcheck shell=bash
# Makes assets/demo.data. The programs are gpuload and test-workload under other
# names, so that they fall into separate domains.
set -euo pipefail
cd /tmp
lab-fakegpu
cp "$(command -v gpuload)" compositor
cp "$(command -v gpuload)" encoder
cp "$(command -v test-workload)" build

cat >game <<'END'
#!/bin/sh
ringside-demo 14s &
echo >start
for microseconds in 6000 9000 7000 9500; do
    gpuload gfx 220 "$microseconds"
done
wait
END
chmod +x game
mkfifo start

neighbours() {
    read -r <start
    ./compositor gfx 880 1500 &
    (for _ in 1 2 3 4 5; do sleep 1.7 && ./encoder sdma0 40 9000; done) &
    sleep 4
    ./build pair 1.5s >/dev/null
    wait
}

neighbours &
ringside record --duration 7s --zstd --frequency 199 -o demo.data -- ./game
cp demo.data "$OUT"
