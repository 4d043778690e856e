# shellcheck shell=bash
# `lab run`: boots a guest, runs one script in it, and passes on its output and status.
# These functions share the variables that run() declares.

parse_run_options() {
    while (($#)); do
        case $1 in
        --xen) xen=1; shift; continue ;;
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
    install /bin/busybox "$root/lab/busybox"
    install "$KIT/guest/init" "$root"
    install "$KIT"/guest/bin/* "$root/lab/bin"
    install "$script" "$root/lab/script"
    cp -r "$CACHE/linux-$kernel/boot-modules" "$root/lab"
    cp /etc/ld.so.cache "$root/etc"
    install -D -m 644 "$KIT/guest/fonts.conf" "$root/etc/fonts/fonts.conf"
    echo "$kernel" >"$root/lab/kernel"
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

run() {
    local kernel=$DEFAULT_KERNEL cpus=2 xen=0 limit=180 shares=() path='' out='' script='' i status=0
    parse_run_options "$@"
    is_ready "$kernel" || die "the cache is missing or older than src/; run: lab setup $kernel"
    ((xen == 0)) || [[ -f $CACHE/xen/xen.elf ]] || die "Xen is missing; run: lab setup --xen $kernel"
    mkdir -p -- "$out" || die "cannot create $out"
    [[ -w $out ]] || die "cannot write to $out"
    out=$(realpath -- "$out")

    WORK=$(mktemp -d)
    trap 'rm -rf "$WORK"' EXIT
    mkdir "$WORK/result"
    make_initrd
    # Multiboot splits file names at spaces and commas, so QEMU gets short relative ones.
    ln -s "$CACHE/linux-$kernel/vmlinux" "$CACHE/xen/xen.elf" "$WORK"

    # The first serial port is the console, the second carries the script's output.
    local qemu=(qemu-system-x86_64 -accel 'tcg,thread=multi' -M q35 -smp "$cpus" -no-reboot
        -nodefaults -nic none -display none -serial "file:$out/console.log" -serial stdio)
    local linux_args='quiet panic=-1 mitigations=off'
    if ((xen)); then
        # -cpu max and the EPYC models crash Xen or dom0.
        qemu+=(-cpu 'qemu64,+svm,+npt' -m 2048 -kernel xen.elf
            -append 'console=com1 com1=115200 dom0_mem=1024M,max:1024M spec-ctrl=no xpti=0 bootscrub=0'
            -initrd "vmlinux console=hvc0 $linux_args,initrd")
    else
        qemu+=(-cpu max -m 1024 -kernel vmlinux -initrd initrd -append "console=ttyS0 $linux_args")
    fi
    export_dir usr /usr on
    export_dir alternatives /etc/alternatives on
    export_dir cache "$CACHE" on
    export_dir out "$out" off
    export_dir result "$WORK/result" off
    for i in "${!shares[@]}"; do
        export_dir "share$i" "${shares[i]}" on
    done

    local attempt
    for attempt in 1 2 3 4; do
        status=0
        # cat keeps QEMU from making the caller's stdout non-blocking.
        (cd "$WORK" && exec timeout --foreground -k 5 "$limit" "${qemu[@]}" </dev/null) | cat || status=$?
        # The kernel turns a tracepoint on or off by way of a breakpoint. Now and then an emulated
        # CPU still executes that after it has been removed, and the guest dies of it.
        if [[ -s $WORK/result/status ]] || ! grep -qs 'int3: 0000' "$out/console.log"; then
            break
        fi
        say "boot $attempt hit a stale breakpoint in the emulator"
    done
    [[ ! -s $WORK/result/status ]] || exit "$(<"$WORK/result/status")"
    ((status != 124 && status != 137)) || die "timed out after $limit s; see $out/console.log"
    die "the guest stopped before the script finished; see $out/console.log"
}
