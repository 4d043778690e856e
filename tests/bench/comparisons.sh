# shellcheck shell=bash
# What scripts/bench compares. compare_NAME takes one sample of each rival, and judge_NAME sums up.
# shellcheck source=tests/bench/measure.sh
source "$(dirname "${BASH_SOURCE[0]}")/measure.sh"

# shellcheck disable=SC2034 # It is for scripts/bench.
COMPARISONS=(switch file hud game slowdown redis terminal drawing start hidden memory scale stacks polling seeking)
SCHEDULER_EVENTS=(-e sched:sched_switch -e sched:sched_waking)

# Prints the microseconds of a round trip. On one CPU, that is two switches and two wake-ups.
ping_pong() { taskset -c 0 perf bench sched pipe -l "$1" | awk '/usecs\/op/ { print $1 }'; }

cost_of_a_switch() {
    local name=$1 cpu count
    shift
    start "$@"
    sleep 1.5
    ping_pong 100000 >/dev/null # Buffers reach their size.
    cpu=$(cpu_of "$started") count=$(switches)
    ping_pong 500000 >/dev/null
    sleep 0.3
    note "$name" "$(calculate "($(cpu_of "$started") - $cpu) / ($(switches) - $count)")"
    stop "$started"
}

compare_switch() {
    [[ -p silence ]] || { mkfifo silence && exec {quiet_input}<>silence; }
    cost_of_a_switch ringside ringside report --channels sched --format json
    [[ $(jq .health.lost output) == 0 ]] || echo "  ringside lost $(jq .health.lost output) records"
    cost_of_a_switch 'perf top' perf top --stdio -s comm "${SCHEDULER_EVENTS[@]}"
    cost_of_a_switch 'perf record' perf record -a -o live.data "${SCHEDULER_EVENTS[@]}"
    rm live.data
    cost_of_a_switch 'perf record -m 1024' perf record -a -m 1024 -o live.data "${SCHEDULER_EVENTS[@]}"
    rm live.data
}
judge_switch() {
    show ns/switch
    ratio ringside 'perf top' 0.12
    ratio ringside 'perf record' 1.5
    ratio ringside 'perf record -m 1024' 1.5
}

compare_file() {
    [[ -f sched.data ]] || perf record -q -a -m 1024 -o sched.data "${SCHEDULER_EVENTS[@]}" -e sched:sched_wakeup_new \
        -- taskset -c 0 perf bench sched pipe -l 500000 >/dev/null
    note ringside "$(timed '%3U + %3S' ringside report sched.data)"
    note 'perf sched timehist' "$(timed '%3U + %3S' perf sched timehist -s -i sched.data)"
}
judge_file() {
    show ms
    ratio ringside 'perf sched timehist' 0.2
}

start_display() {
    [[ ! ${DISPLAY:-} ]] || return 0
    Xvfb -displayfd 3 -nolisten tcp -noreset -screen 0 1920x1080x24 3>display 2>/dev/null &
    server=$!
    until [[ -s display ]]; do sleep 0.1; done
    DISPLAY=:$(<display)
    export DISPLAY
}

cost_with_a_game() {
    local name=$1 game
    shift
    start "$@" bench-game
    sleep "${warm_up:-2}"
    game=$(pgrep -P "$started" -x bench-game) || true
    note "$name" "$(share_of_a_cpu 4 "$started" "$server" ${game:+"$game"})"
    [[ $name != ringside ]] || note 'MB of the HUD' "$(peak_of "$started")"
    stop "$started"
}

compare_hud() {
    start_display
    cost_with_a_game alone
    warm_up=13 cost_with_a_game ringside ringside -- # Until its lanes are full.
    warm_up=13 cost_with_a_game 'preset game' ringside --preset game --draw window --
    warm_up=13 cost_with_a_game 'in the game' ringside --draw in-game --preset game --
    cost_with_a_game MangoHud mangohud --dlsym
    note 'a present with the shim' "$(calculate "($(ringside report -o /dev/null --channels frames --frames shim -- bench-game idle) - $(bench-game idle)) * 60 / 1e7")"
}
judge_hud() {
    note "a present with MangoHud" "$(calculate "$(median_of MangoHud) - $(median_of alone)")"
    show '% CPU or MB'
    ratio ringside MangoHud 0.4 alone
    ratio 'preset game' MangoHud 0.2 alone
    ratio 'in the game' MangoHud 0.5 alone
    ratio 'a present with the shim' 'a present with MangoHud' 0.01
}

# OpenArena plays its demo as fast as it can, and logs each frame's milliseconds itself. The first
# frames load the level. llvmpipe frees its scene after each frame, and whether the heap then shrinks
# depends on what else was allocated. That matters more than either tool, so the heap is kept.
frames_under() {
    local name=$1 mean p99
    shift
    MALLOC_TRIM_THRESHOLD_=$((1 << 30)) MALLOC_MMAP_THRESHOLD_=$((32 << 20)) \
        "$@" /usr/games/openarena +set r_fullscreen 0 +set r_mode -1 +set r_customwidth 320 \
        +set r_customheight 240 +set r_vertexlight 1 +set r_picmip 3 +set cl_renderer opengl1 \
        +set s_initsound 0 +set net_enabled 0 +set com_introplayed 1 +set com_maxfps 0 \
        +set com_speeds 1 +set timedemo 1 +demo demo088-test1 +wait 900 +quit &>game.log </dev/null
    read -r mean p99 < <(sed -nE 's/.*frame:[0-9]+ all: *([0-9]+).*/\1/p' game.log | tail -n 400 | sort -n |
        awk '{ time[NR] = $1; sum += $1 } END { print sum / NR, time[int(0.99 * NR)] }')
    note "mean, $name" "$mean"
    note "p99, $name" "$p99"
    settle
}

compare_game() {
    start_display
    frames_under alone env
    frames_under ringside ringside --
    frames_under MangoHud mangohud --dlsym
}
judge_game() {
    show ms
    ratio 'mean, ringside' 'mean, MangoHud' 0.5 'mean, alone'
    ratio 'p99, ringside' 'p99, MangoHud' 0.5 'p99, alone'
}

slowdown_under() {
    local name=$1
    shift
    start "$@"
    sleep 1.5
    note "$name" "$(ping_pong 200000)"
    stop "$started"
}

compare_slowdown() {
    note alone "$(ping_pong 200000)"
    slowdown_under ringside ringside report
    slowdown_under 'perf sched record' perf sched record -o live.data
    rm live.data
}
judge_slowdown() {
    show us/trip
    ratio ringside 'perf sched record' 1 alone
}

# Prints the microseconds of a request, from 50 clients that keep the server busy.
redis_request() {
    redis-benchmark -s redis.socket -t set -n 400000 --csv | awk -F '"' 'END { print 1e6 / $4 }'
}

redis_under() {
    local name=$1
    shift
    start "$@"
    sleep 1.5
    note "$name" "$(redis_request)"
    stop "$started"
}

compare_redis() {
    local redis
    # Debian's redis-server is only another name of this program.
    (exec -a redis-server redis-check-rdb --port 0 --unixsocket redis.socket --save '' >/dev/null) &
    redis=$!
    until [[ -S redis.socket ]]; do sleep 0.1; done
    redis_under alone sleep 600
    redis_under ringside unshare --net sh -c 'ip link set lo up && exec ringside serve'
    redis_under 'perf sched record' perf sched record -o live.data
    rm live.data
    kill "$redis" && wait "$redis"
}
judge_redis() {
    show us/request
    ratio ringside alone 1.03
    ratio ringside 'perf sched record' 1 alone
}

# The terminal's own CPU is left out.
cost_in_a_terminal() {
    local pid
    pid=$(tmux -S tmux.socket new-session -d -x 160 -y 50 -P -F '#{pane_pid}' "exec $2")
    sleep 3
    note "$1" "$(share_of_a_cpu 10 "$pid")"
    tmux -S tmux.socket send-keys q
    sleep 2
}

compare_terminal() {
    local threads
    python3 -c 'import threading, time
for _ in range(2000): threading.Thread(target=time.sleep, args=[600]).start()' &
    threads=$!
    cost_in_a_terminal ringside 'ringside --terminal --refresh 1s'
    cost_in_a_terminal htop 'htop --delay 10'
    kill "$threads"
}
judge_terminal() {
    show '% CPU'
    ratio ringside htop 1
}

compare_drawing() {
    local rate zoom time
    for rate in 1000 1000000; do
        [[ -f $rate.data ]] || bench-generate 8 64 $((13 * rate)) "$rate" >"$rate.data"
        while read -r zoom time; do
            note "$zoom at $rate/s" "$time"
        done < <(bench-draw "$rate.data")
    done
}
judge_drawing() {
    local zoom
    show us
    for zoom in present whole 240ms 24us; do
        ratio "$zoom at 1000000/s" 'present at 1000/s' 1.2
    done
    rm 1000000.data
}

compare_start() {
    sleep 1.5
    note ringside "$(timed %3R ringside report -- true)"
    note 'ringside, at once again' "$(timed %3R ringside report -- true)"
    settle
    note 'perf sched record' "$(timed %3R perf sched record -o live.data -- true)"
}
judge_start() {
    show ms
    ratio ringside 'perf sched record' 1
}

compare_hidden() {
    start_display
    start ringside
    sleep 13
    note visible "$(share_of_a_cpu 4 "$started" "$server")"
    ringside ctl hide
    sleep 1
    note hidden "$(share_of_a_cpu 4 "$started" "$server")"
    stop "$started"
}
judge_hidden() {
    show '% CPU'
    ratio hidden visible 0.2
}

# Megabytes at the peak, less those of the rings.
peak_of() {
    awk '/^[0-9a-f]+-/ { is_ring = /perf_event/ } is_ring && /^Rss/ { rings += $2 } /^VmHWM/ { peak = $2 }
        END { print (peak - rings) * 1024 / 1e6 }' "/proc/$1/smaps" "/proc/$1/status"
}

peak_at_full_load() {
    start ringside report "${@:2}"
    ping_pong 1000000 >/dev/null
    note "$1" "$(peak_of "$started")"
    stop "$started"
}

compare_memory() {
    local events
    peak_at_full_load 'live, with its history'
    peak_at_full_load 'live, with 1 MiB of it' --history-memory 1M
    for events in 1000000 10000000; do
        bench-generate 8 3000 "$events" 100000 | env time -o peak -f %M ringside report - >/dev/null
        note "a stream of $events events" "$(calculate "$(<peak) * 1024 / 1e6")"
    done
    note budget 40
}
judge_memory() {
    show MB
    ratio 'live, with 1 MiB of it' budget 1
    ratio 'a stream of 10000000 events' 'a stream of 1000000 events' 1.05
}

compare_scale() {
    local cpus events=10000000
    for cpus in 8 64 256; do
        [[ -f $cpus.data ]] || bench-generate "$cpus" $((100000 * cpus / 256)) "$events" 1000000 >"$cpus.data"
        note "$cpus CPUs" "$(calculate "$(timed '%3U + %3S' ringside report "$cpus.data") * 1e6 / $events")"
    done
}
judge_scale() {
    show ns/event
    ratio '64 CPUs' '8 CPUs' 2
    ratio '256 CPUs' '8 CPUs' 2
    rm {8,64,256}.data
}

# The kernel copies a stack on the workload's own time, so that shows as work which it did not do.
cost_of_stacks() {
    local peak
    start ringside report --stacks "$1" -- bench-stacks 8
    sleep 2
    note "ringside, $1" "$(share_of_a_cpu 5 "$started")"
    peak=$(awk '/^VmHWM/ { print $2 * 1024 / 1e6 }' "/proc/$started/status")
    wait "$started"
    note "workload, $1" "$(<interrupted)"
    note "memory, $1" "$peak"
    settle
}

compare_stacks() {
    cost_of_stacks off
    cost_of_stacks auto
}
judge_stacks() {
    local part
    for part in ringside workload memory; do
        note "$part, added" "$(calculate "$(median_of "$part, auto") - $(median_of "$part, off")")"
    done
    note 'CPU, added' "$(calculate "$(median_of 'ringside, added') + $(median_of 'workload, added')")"
    note 'CPU budget' 1
    note 'memory budget' 32
    show '% or MB'
    ratio 'CPU, added' 'CPU budget' 1
    ratio 'memory, added' 'memory budget' 1
}

# mock_gpu N: a busy amdgpu card in the folder `machine`, with every sensor. Each of eight ROCm
# processes knows all the cards, and uses one.
mock_gpu() {
    local device=machine/sys/class/drm/renderD$((128 + $1))/device kfd=machine/sys/class/kfd/kfd
    local process=machine/proc/$((100 + $1)) file user
    mkdir -p "$device"/{power,hwmon/hwmon0} "$kfd/topology/nodes/$1" "$process"/{fd,fdinfo}
    printf 'DRIVER=amdgpu\nPCI_SLOT_NAME=0000:1%d:00.0\n' "$1" >"$device/uevent"
    echo active >"$device/power/runtime_status"
    echo junction >"$device/hwmon/hwmon0/temp2_label"
    for file in gpu_busy_percent mem_info_{vram,gtt}_{used,total} \
        hwmon/hwmon0/{power1_{average,cap},{temp,freq}{1,2}_input,fan1_input}; do
        echo 90 >"$device/$file"
    done
    { printf '\x20\x0f\x01\x08' && head -c 3868 /dev/zero; } >"$device/gpu_metrics"
    echo "700$1" >"$kfd/topology/nodes/$1/gpu_id"
    echo "drm_render_minor $((128 + $1))" >"$kfd/topology/nodes/$1/properties"
    for user in {0..7}; do
        mkdir -p "$kfd/proc/$((100 + user))"
        echo $((user == $1 ? 1 << 30 : 0)) >"$kfd/proc/$((100 + user))/vram_700$1"
    done
    ln -sfn "/dev/dri/renderD$((128 + $1))" "$process/fd/3"
    {
        printf 'drm-driver:\tamdgpu\ndrm-client-id:\t%d\ndrm-engine-compute:\t1000 ns\n' "$1"
        printf 'drm-%s:\t4096 KiB\n' {total,shared,resident,purgeable,memory}-{cpu,gtt,vram}
    } >"$process/fdinfo/3"
}

# mock_cpus: 64 CPUs in two packages, with every sensor of Intel's.
mock_cpus() {
    local cpus=machine/sys/devices/system/cpu cpu package hwmon zone
    echo 'cpu  64 0 64 64 0 0 0 0 0 0' >machine/proc/stat
    mkdir -p "$cpus" machine/sys/kernel
    echo 0-63 >"$cpus/online"
    echo 5000 >machine/sys/kernel/uevent_seqnum
    for cpu in {0..63}; do
        mkdir -p "$cpus/cpufreq/policy$cpu" "$cpus/cpu$cpu"/{thermal_throttle,topology}
        ln -sfn "../cpufreq/policy$cpu" "$cpus/cpu$cpu/cpufreq"
        echo 3000000 >"$cpus/cpufreq/policy$cpu/scaling_cur_freq"
        echo powersave >"$cpus/cpufreq/policy$cpu/scaling_governor"
        echo $((cpu / 32)) >"$cpus/cpu$cpu/topology/physical_package_id"
        echo 0 | tee "$cpus/cpu$cpu/thermal_throttle/package_throttle_"{count,total_time_ms} >/dev/null
        echo "cpu$cpu 1 0 1 1 0 0 0 0 0 0" >>machine/proc/stat
    done
    for package in 0 1; do
        hwmon=machine/sys/class/hwmon/hwmon$package zone=machine/sys/class/powercap/intel-rapl:$package
        mkdir -p "$hwmon" "$zone"
        echo coretemp >"$hwmon/name"
        echo "Package id $package" >"$hwmon/temp1_label"
        echo 60000 >"$hwmon/temp1_input"
        echo "package-$package" >"$zone/name"
        echo 1000 >"$zone/energy_uj"
    done
}

# mock_processes: beside the GPUs' eight, 300 real ones that are asleep, and their pids in `sleepers`.
mock_processes() {
    local pid file
    mkdir -p machine/proc/pressure
    for file in meminfo vmstat pressure/{cpu,io,memory}; do
        cat "/proc/$file" >"machine/proc/$file"
    done
    for pid in {100..107}; do
        mkdir -p "machine/proc/$pid"/{fd,task/"$pid"}
        echo '9000 1000 500 10 0 800 0' >"machine/proc/$pid/statm"
        echo '0::/user.slice' >"machine/proc/$pid/cgroup"
    done
    sleepers=()
    for _ in {1..300}; do
        sleep 60 &
        sleepers+=($!)
        ln -sfn "/proc/$!" "machine/proc/$!"
    done
    echo "0.00 0.00 0.00 1/308 $!" >machine/proc/loadavg
}

compare_polling() {
    local gpu how source cost sleepers
    rm -rf machine
    for gpu in {0..7}; do
        mock_gpu "$gpu"
    done
    mock_cpus
    mock_processes
    for how in traced polled; do
        while read -r source cost; do
            note "$source, engines $how" "$cost"
        done < <(bench-polling "$PWD/machine" 16 "$how")
    done
    kill "${sleepers[@]}"
}

judge_polling() {
    local how
    for how in traced polled; do
        note "hardware, engines $how" "$(calculate "$(median_of "GPUs, engines $how") + $(median_of "sensors, engines $how")")"
    done
    note budget 0.3
    show '% of a CPU'
    ratio 'hardware, engines polled' budget 1
    ratio 'all, engines polled' budget 1
}

compare_seeking() {
    local way time
    [[ -f large.data ]] || ringside record -o large.data -- taskset -c 0 perf bench sched pipe -l 1400000 &>/dev/null
    while read -r time way; do
        note "$way" "$time"
    done < <(bench-seek large.data)
}
judge_seeking() {
    echo "  the file has $(($(stat -c %s large.data) / 1000000)) MB"
    note budget 100
    show ms
    ratio 'from a bookmark' budget 1
}
