# shellcheck shell=bash
# Completion for bash. The options come from the program's own help, so they cannot fall behind.
_ringside() {
    local word=${COMP_WORDS[COMP_CWORD]} verbs='replay report compare record export serve doctor events ctl'
    local verb=() choices=''
    ((COMP_CWORD == 1)) || [[ " $verbs " != *" ${COMP_WORDS[1]} "* ]] || verb=("${COMP_WORDS[1]}")
    case ${COMP_WORDS[COMP_CWORD - 1]} in
    --format) [[ ${verb[*]} == export ]] && choices='perfetto pftrace folded mangohud recording' || choices='text json csv html' ;;
    --frames) choices='auto layer shim uprobe off' ;;
    --stacks) choices='auto off fp dwarf' ;;
    --step-threshold) choices='1ms 10ms 100ms' ;;
    --preset) choices='game strip frames default server all' ;;
    --draw) choices='auto window in-game' ;;
    --theme) choices='dark light' ;;
    -P | --position) choices=$(echo {top,middle,bottom}-{left,centre,right}) ;;
    --group-by) choices='auto cgroup process' ;;
    -e | --events | --sample | enable | disable) choices=$("$1" events | cut -d ' ' -f 1) ;;
    show | hide | toggle) choices='frames modes domains engines counters profile health system' ;;
    bench) choices='start stop toggle' ;;
    pause | resume) choices='sched irq kvm gpu samples frames waits' ;;
    ctl) choices=$("$1" ctl 2>&1 | sed 's/.*the actions are//; s/,//g') ;;
    *) ((COMP_CWORD > 1)) || choices=$verbs ;;
    esac
    [[ $word != -* ]] || choices=$("$1" "${verb[@]}" --help | grep -oE -- '^  (-.,)?--[a-z-]+' | grep -oE -- '--.*')
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o bashdefault -o default -F _ringside ringside
