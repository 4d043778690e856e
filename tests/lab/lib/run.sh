# shellcheck shell=bash
# `lab run`: boots a guest, runs one script in it, and passes on its output and status.
# These functions share the variables that run() declares.

# Any oops, lockup or hung task ends the guest at once, with every task's stack on the console.
PANIC_ARGS=(panic=-1 panic_print=0x41 oops=panic softlockup_panic=1 unknown_nmi_panic
    sysctl.kernel.hung_task_panic=1 sysctl.kernel.hung_task_timeout_secs=60)
# These spare the emulator seconds of calibrating, of clearing pages and of waiting for RCU.
SPEED_ARGS=(lpj=10000000 init_on_alloc=0 rcupdate.rcu_expedited=1 cryptomgr.notests mitigations=off)
DUMP_SECONDS=20

parse_run_options() {
    while (($#)); do
        case $1 in
        --xen) xen=1; shift; continue ;;
        --arm64) arm64=1; shift; continue ;;
        --kernel | --cpus | --timeout | --share | --path | --out) (($# >= 2)) || die "$1 needs a value" ;;&
        --kernel) kernel=$2 ;;
        --cpus) cpus=$2 ;;
        --timeout) limit=$2 ;;
        --out) out=$2 ;;
        --share | --path)
            [[ -d $2 ]] || die "$1: no such directory: $2"
            shares+=("$(realpath -s -- "$2")")
            [[ ! ${shares[-1]} =~ ^/($|(lab|proc|sys|dev)($|/)) ]] || die "$1: the guest needs $2 for itself"
            [[ $1 != --path ]] || path+=${shares[-1]}:
            ;;
        -*) die "unknown option $1" ;;
        *)
            (($# == 1)) || die "SCRIPT comes last and takes no arguments"
            script=$1
            break
            ;;
        esac
        shift 2
    done
    check_kernel "$kernel"
    ((arm64 == 0)) || [[ $xen == 0 && $kernel == "$DEFAULT_KERNEL" ]] ||
        die "the arm64 machine has Linux $DEFAULT_KERNEL and no Xen"
    [[ $cpus =~ ^[1-9][0-9]*$ && $limit =~ ^[1-9][0-9]*$ ]] || die "--cpus and --timeout take positive integers"
    [[ $out && $script ]] || { usage >&2; exit 125; }
    [[ -f $script && -r $script ]] || die "cannot read the script $script"
}

# make_initrd: busybox, the 9p modules, guest/ and this run's settings.
make_initrd() {
    local root=$WORK/root link
    mkdir -p "$root"/{dev,etc,lab/busybox,lab/bin,proc,root,run,sys,tmp,var}
    for link in bin sbin lib lib64; do
        ln -s "usr/$link" "$root/$link"
    done
    install "$system/bin/busybox" "$root/lab/busybox"
    install "$KIT/guest/init" "$root"
    install "$KIT"/guest/bin/* "$root/lab/bin"
    install "$script" "$root/lab/script"
    cp -r "$linux/boot-modules" "$root/lab"
    ((arm64)) || cp /etc/ld.so.cache "$root/etc"
    install -D -m 644 "$KIT/guest/fonts.conf" "$root/etc/fonts/fonts.conf"
    echo "$kernel" >"$root/lab/kernel"
    echo "${linux#"$CACHE"/}" >"$root/lab/kernel-folder"
    realpath -s -- "$script" >"$root/lab/script-path"
    echo "$path" >"$root/lab/path"
    : >"$root/lab/shares"
    ((${#shares[@]} == 0)) || printf '%s\n' "${shares[@]}" >"$root/lab/shares"
    (cd "$root" && find . | cpio -o -H newc -R 0:0 --quiet) >"$WORK/initrd"
}

# export_dir TAG DIR on|off: offers DIR to the guest over 9p; "on" is read-only.
export_dir() {
    qemu+=(-fsdev "local,id=$1,path=${2//,/,,},security_model=none,multidevs=remap,readonly=$3"
        -device "virtio-9p-pci,fsdev=$1,mount_tag=$1")
}

# Once the time is up, saves each CPU's registers, and has the kernel panic so that it prints its
# tasks. The registers come from QEMU, so they are there even if the kernel cannot print.
dump_on_timeout() {
    read -r -t "$limit" <>"$WORK/never" || true # Unlike sleep, this leaves no child behind.
    touch "$WORK/timed-out"
    printf '%s\n' 'info registers -a' nmi 1<>"$WORK/monitor.in"
}

# boot QEMU_COMMAND...: returns when the guest has stopped.
boot() {
    rm -f "$WORK"/{never,monitor.in,timed-out}
    mkfifo "$WORK"/{never,monitor.in}
    : >"$WORK/monitor.out"
    dump_on_timeout &>/dev/null &
    WATCHDOG=$!
    # cat keeps QEMU from making the caller's stdout non-blocking.
    (cd "$WORK" && exec timeout --foreground -k 5 "$((limit + DUMP_SECONDS))" "$@" \
        -chardev pipe,id=monitor,path=monitor -mon monitor </dev/null) | cat || true
    stop_watchdog
    if [[ -e $WORK/timed-out ]]; then
        echo "lab: the registers after $limit s" >>"$out/console.log"
        sed -nE '/^(CPU#|R[A-Z0-9 ]{2}=|CR0=| PC=|X[0-9]{2}=|PSTATE=)/p' "$WORK/monitor.out" >>"$out/console.log"
    fi
}

stop_watchdog() {
    [[ ! ${WATCHDOG:-} ]] || kill "$WATCHDOG" 2>/dev/null || true
    WATCHDOG=
}

# Sets the kernel's folder, and the root of the system whose programs the guest runs.
find_guest_files() {
    if ((arm64)); then
        is_arm64_ready || die "the arm64 machine is missing; run: lab setup arm64"
        # shellcheck disable=SC2153 # It is set with the other folders of the cache.
        linux=$ARM64/linux system=$ARM64/system/root
        return
    fi
    is_ready "$kernel" || die "the cache is missing or older than src/; run: lab setup $kernel"
    ((xen == 0)) || [[ -f $CACHE/xen/xen.elf ]] || die "Xen is missing; run: lab setup --xen $kernel"
    linux=$CACHE/linux-$kernel system=
}

describe_x86_machine() {
    # The first serial port is the console, the second carries the script's output.
    qemu=(qemu-system-x86_64 -accel 'tcg,thread=multi' -M q35
        -serial "file:$out/console.log" -serial stdio)
    if ((xen)); then
        # -cpu max and the EPYC models crash Xen or dom0.
        qemu+=(-cpu 'qemu64,+svm,+npt' -m 2048 -kernel xen.elf
            -append 'console=com1 com1=115200 dom0_mem=1024M,max:1024M spec-ctrl=no xpti=0 bootscrub=0'
            -initrd "vmlinux console=hvc0 $linux_args,initrd")
    else
        # init starts the other CPUs; see stale_int3.c. Xen's dom0 could not get them back.
        # With ERMS, the guest would copy memory a byte at a time.
        qemu+=(-cpu 'max,-erms,-fsrm' -m 1024 -kernel vmlinux -initrd initrd
            -append "console=ttyS0 maxcpus=1 $linux_args")
    fi
}

# QEMU counts instructions only with -icount. Each then takes 1 ns of the guest's time. At 8 ns,
# rotating the counters every millisecond takes two thirds of each CPU.
describe_arm64_machine() {
    # The board's serial port is the console, and one on PCI carries the script's output.
    qemu=(qemu-system-aarch64 -accel tcg -M 'virt,virtualization=on,gic-version=3'
        -cpu 'cortex-a57,pmu=on' -icount 'shift=0,sleep=off' -m 1024
        -serial "file:$out/console.log" -chardev 'stdio,id=script' -device 'pci-serial,chardev=script'
        -kernel vmlinux -initrd initrd -append "console=ttyAMA0 $linux_args")
}

run() {
    local kernel=$DEFAULT_KERNEL cpus=2 xen=0 arm64=0 limit=180 shares=() path='' out='' script=''
    local linux system i
    parse_run_options "$@"
    find_guest_files
    mkdir -p -- "$out" || die "cannot create $out"
    [[ -w $out ]] || die "cannot write to $out"
    out=$(realpath -- "$out")

    WORK=$(mktemp -d)
    trap 'stop_watchdog; rm -rf "$WORK"' EXIT
    mkdir "$WORK/result"
    make_initrd
    # Multiboot splits file names at spaces and commas, so QEMU gets short relative ones.
    ln -s "$linux/vmlinux" "$CACHE/xen/xen.elf" "$WORK"

    local qemu=() linux_args="quiet no_timer_check ${SPEED_ARGS[*]} ${PANIC_ARGS[*]}"
    if ((arm64)); then
        describe_arm64_machine
    else
        describe_x86_machine
    fi
    qemu+=(-smp "$cpus" -no-reboot -nodefaults -nic none -display none)
    export_dir usr "$system/usr" on
    export_dir alternatives /etc/alternatives on
    export_dir cache "$CACHE" on
    export_dir out "$out" off
    export_dir result "$WORK/result" off
    for i in "${!shares[@]}"; do
        export_dir "share$i" "${shares[i]}" on
    done

    boot "${qemu[@]}"
    # Xen's dom0 runs on all its CPUs before it can load stale_int3.
    if ((xen)) && [[ ! -e $WORK/result/started ]] && grep -qsE 'int3: 0000|exc_int3' "$out/console.log"; then
        mv "$out/console.log" "$out/first-console.log"
        say "dom0 hit a stale breakpoint in the emulator, so it boots again; see $out/first-console.log"
        boot "${qemu[@]}"
    fi
    [[ ! -s $WORK/result/status ]] || exit "$(<"$WORK/result/status")"
    [[ ! -e $WORK/timed-out ]] || die "timed out after $limit s; see $out/console.log"
    grep -as -m 1 'Kernel panic' "$out/console.log" >&2 || true
    die "the guest stopped before the script finished; see $out/console.log"
}
