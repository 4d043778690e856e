# shellcheck shell=bash
# What changes under a running ringside. Each load has a cgroup, whose cpu.stat is the truth.
set -euo pipefail
cd /tmp
top=/sys/fs/cgroup

# measure NAME COMMAND [OPTION...]: the command is no part of the workload.
measure() {
    ringside report --format json -o "$1.json" --record "$1.data" "${@:3}" &
    until ringside ctl status &>/dev/null; do sleep 0.1; done
    "$2"
    ringside ctl quit
    wait $!
}

# A container that ends before ringside does.
run_on_cpu_1() {
    mkdir "$top/lxc.payload.$1"
    (echo "$BASHPID" >"$top/lxc.payload.$1/cgroup.procs" && exec taskset -c 1 test-workload hot 1s)
    cat "$top/lxc.payload.$1/cpu.stat" >"$1.stat"
    rmdir "$top/lxc.payload.$1"
}
set_cpu_1() { echo "$1" >/sys/devices/system/cpu/cpu1/online; }

# It comes for the first time, goes for a while, and goes for less than the time between two looks.
plug() {
    set_cpu_1 1 && sleep 1.5 && run_on_cpu_1 first
    set_cpu_1 0 && sleep 1 && set_cpu_1 1 && sleep 1.5 && run_on_cpu_1 second
    set_cpu_1 0 && set_cpu_1 1 && sleep 1.5 && run_on_cpu_1 third
    ringside ctl dump dump.data
}
set_cpu_1 0
measure hotplug plug -e task_clock --channels sched

reuse() {
    for name in earlier later; do
        cp "$(command -v test-workload)" "$name"
        echo 4999 >/proc/sys/kernel/ns_last_pid
        "./$name" hot 300ms
    done
    lab-kvm && sleep 2.5 # KVM comes after the start.
    kvmspin 1 >/dev/null
    sleep 0.3
}
measure reuse reuse --channels sched,kvm

load_driver() { lab-fakegpu && sleep 1.5 && gpuload gfx 300 4000 >/dev/null && gpuload sdma0 300 4000 >/dev/null; }
measure late load_driver --channels sched,gpu
cat /proc/fakegpu_truth >late.csv

mkdir -m 777 nobody
ringside() { SUDO_UID=65534 command ringside "$@"; }
kill_broker() { sleep 1 && kill -9 "$(pidof ringside-broker)" && sleep 1 && run_on_cpu_1 orphaned; }
(cd nobody && measure broker kill_broker --channels sched)
cp ./*.json ./*.data ./*.stat ./*.csv nobody/* "$OUT"
