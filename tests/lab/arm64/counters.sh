# shellcheck shell=bash
# Counts two loads with ringside and with `perf stat` at once, while the kernel rotates counters.
set -euo pipefail
cd /tmp
echo 1 >/sys/bus/event_source/devices/armv8_pmuv3/perf_event_mux_interval_ms

# The PMU has seven counters and only two events, so these are variants of those.
events=(cpu_cycles instructions {cycles,instructions}:{u,k} {r11,r8}{,:u,:k}
    armv8_pmuv3/{cpu_cycles,inst_retired}/{,:u,:k})

# measure NAME COUNTERS LOAD:CPU...: the loads stay stopped until both tools are counting, so that
# both count the same work.
measure() {
    local name=$1 chosen=("${events[@]:0:$2}") load perf=() pids=()
    for load in "${@:3}"; do
        taskset -c "${load#*:}" "${load%:*}" 2000 stopped &
        until [[ $(<"/proc/$!/stat") == *') T '* ]]; do sleep 0.1; done
        pids+=($!)
        # A pinned event is never rotated, so perf's count is exact.
        perf+=(perf stat '-x,' -o "$name.${load%:*}.stat" -e cycles:D -p $! --)
    done
    # shellcheck disable=SC2016 # for the inner shell
    "${perf[@]}" ringside report --format json -o "$name.json" --group-by process \
        -e "$(IFS=, && echo "${chosen[*]}")" -- \
        bash -c 'kill -CONT "$@"; for pid; do tail --pid "$pid" -f /dev/null; done' - "${pids[@]}"
    cp "$name".* "$OUT"
}

for count in 1 8 10; do
    measure "$count-apart" "$count" spinner:0 sleeper:1
    measure "$count-together" "$count" spinner:1 sleeper:1
done
# Each counter is off the PMU for longer than either load's time slice.
measure 18-together 18 spinner:1 rival:1
