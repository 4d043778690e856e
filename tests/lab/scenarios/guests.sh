# shellcheck shell=bash
# Two KVM guests share CPU 1. They are stopped before and after, so that schedstat covers the same
# time as the report.
set -euo pipefail
cd /tmp
lab-kvm
for name in alpha beta; do
    cp "$(command -v kvmspin)" "$name"
    taskset -c 1 "./$name" 1000 70 >/dev/null &
    echo $! >"$name.pid"
done
sleep 1
killall -STOP alpha beta
sleep 0.3

# note_schedstat MOMENT
note_schedstat() {
    for name in alpha beta; do
        cat "/proc/$(<"$name.pid")/schedstat" >"$name.$1"
    done
}

echo '00001000 T guest_ring_zero' >guest.map
note_schedstat before
taskset -c 0 ringside report --format json -o guests.json --record guests.data --guest-kallsyms alpha=guest.map -- \
    sh -c 'killall -CONT alpha beta; sleep 5; killall -STOP alpha beta; sleep 0.3'
note_schedstat after
cp ./*.json ./*.before ./*.after guests.data "$OUT"
