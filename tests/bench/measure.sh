# shellcheck shell=bash
# How scripts/bench takes samples and sums them up. They are lines of the file `samples`.

note() { printf '%s\t%s\n' "$1" "$2" >>samples; }

# The nanoseconds that these processes' living threads have run.
cpu_of() {
    local pid
    for pid in "$@"; do
        cat "/proc/$pid/task/"*/schedstat
    done | awk '{ sum += $1 } END { printf "%.0f", sum }'
}

switches() { awk '$1 == "ctxt" { print $2 }' /proc/stat; }
calculate() { awk "BEGIN { print $* }"; }

# share_of_a_cpu SECONDS PID...: in percent.
share_of_a_cpu() {
    local seconds=$1 before
    shift
    before=$(cpu_of "$@")
    sleep "$seconds"
    calculate "($(cpu_of "$@") - $before) / $seconds / 1e7"
}

# timed FORMAT COMMAND...: prints a sum of bash's TIMEFORMAT figures, in milliseconds.
timed() {
    local TIMEFORMAT=$1
    shift
    calculate "1000 * ($({ time "$@" >/dev/null 2>&1; } 2>&1))"
}

# ringside leaves its tracepoints to a process that closes them. Until then, no tool could start.
settle() {
    while pgrep -x -r D,R,S ringside-after >/dev/null; do sleep 0.1; done
    sleep 0.3
}

stop() {
    kill -INT "$1"
    wait "$1" || true
    settle
}

# Background jobs of a script ignore SIGINT.
start() {
    env --default-signal=INT "$@" <&"${quiet_input:-0}" >output 2>messages &
    # shellcheck disable=SC2034 # It is for the caller.
    started=$!
}

# Prints the median, the least and the most.
spread_of() {
    awk -F '\t' -v name="$1" '$1 == name { print $2 }' samples | sort -g |
        awk '{ value[NR] = $1 } END { print (value[int((NR + 1) / 2)] + value[int(NR / 2) + 1]) / 2, value[1], value[NR] }'
}

median_of() { spread_of "$1" | cut -d ' ' -f 1; }
least_of() { spread_of "$1" | cut -d ' ' -f 2; }

# show UNIT: every name's figures.
show() {
    local name median least most
    while read -r name; do
        read -r median least most < <(spread_of "$name")
        printf '  %-34s %9.4g %-9s (%.4g to %.4g)\n' "$name" "$median" "$1" "$least" "$most"
    done < <(cut -f 1 samples | awk '!seen[$0]++')
}

# ratio_of FIGURE NAME PEER [BASE]: each less that of BASE. FIGURE is median_of or least_of. It prints
# nothing if the peer adds nothing.
ratio_of() {
    local figure=$1 base=0 ours peers
    (($# < 4)) || base=$("$figure" "$4")
    ours=$("$figure" "$2") peers=$("$figure" "$3")
    [[ $(calculate "$peers <= $base") == 1 ]] || calculate "($ours - $base) / ($peers - $base)"
}

# ratio NAME PEER TARGET [BASE]: the medians are judged. A busy host only adds to a cost, so a ratio
# that differs from that of the lowest rounds needs more rounds.
ratio() {
    local value lowest
    value=$(ratio_of median_of "$1" "$2" "${@:4}")
    if [[ ! $value ]]; then
        echo "  $1 / $2 is unknown: what $2 adds is lost in the noise"
        return
    fi
    lowest=$(ratio_of least_of "$1" "$2" "${@:4}")
    printf '  %s / %s = %.3g; at most %s: %s\n' "$1" "$2" "$value" "$3" "$(calculate "$value <= $3 ? \"met\" : \"MISSED\"")"
    [[ ! $lowest ]] || printf '    in the lowest rounds: %.3g\n' "$lowest"
}
