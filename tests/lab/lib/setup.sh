# shellcheck shell=bash
# `lab setup`: unpacks Debian's kernels and Xen into the cache, and builds what runs in the guest.

check_host() {
    command -v apt-get >/dev/null || die "the host must be Debian 12 on x86-64"
    local pair missing=()
    for pair in qemu-system-x86_64:qemu-system-x86 cpio:cpio depmod:kmod xz:xz-utils zstd:zstd \
        gcc:gcc gcc-12:gcc-12 make:make strip:binutils perf:linux-perf flock:util-linux; do
        command -v "${pair%:*}" >/dev/null || missing+=("${pair#*:}")
    done
    for pair in /usr/include/libdrm/drm.h:libdrm-dev /usr/lib/x86_64-linux-gnu/libc.a:libc6-dev \
        /usr/lib/x86_64-linux-gnu/libelf.so.1:libelf1; do
        [[ -e ${pair%:*} ]] || missing+=("${pair#*:}")
    done
    if [[ ! -x /bin/busybox ]] || ldd /bin/busybox &>/dev/null; then
        missing+=(busybox-static)
    fi
    ((${#missing[@]} == 0)) || die "missing host packages; run: apt-get install ${missing[*]}"
}

# depends PACKAGE REGEX: the direct dependencies of PACKAGE whose names match.
depends() {
    apt-cache depends --important "$1" | awk '$1 ~ /Depends:/ { print $2 }' | grep -E "$2" ||
        die "cannot resolve the package $1; run: apt-get update"
}

# unpack DIR PACKAGE...: makes DIR/root the contents of these packages' current versions.
# A change of version empties DIR, and so discards whatever was built in it.
unpack() {
    local dir=$1 versions deb
    shift
    versions=$(apt-cache show --no-all-versions "$@" | grep -E '^(Package|Version):')
    is_current "$dir/unpacked" "$versions" && return
    say "downloading $# package(s) into $dir"
    rm -rf "$dir"
    mkdir -p "$dir/debs"
    (cd "$dir/debs" && apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$@") ||
        die "download failed; the package lists may be stale (apt-get update)"
    for deb in "$dir"/debs/*.deb; do
        dpkg -x "$deb" "$dir/root"
    done
    rm -r "$dir/debs"
    echo "$versions" >"$dir/unpacked"
}

# use_private_apt DIR ARCHITECTURE SOURCES: makes apt see only the packages that these lines of a
# sources.list give, on a system with none installed. The host's own state is not touched.
use_private_apt() {
    local dir=$1
    [[ $3 ]] || die "the host has no lists of Debian's packages; run: apt-get update"
    mkdir -p "$dir"/{empty,lists/partial,cache/archives/partial}
    echo "$3" >"$dir/sources.list"
    : >"$dir/status"
    cat >"$dir/apt.conf" <<END
APT::Architecture "$2";
APT::Architectures { "$2"; };
APT::Sandbox::User "$(id -un)";
Acquire::Languages "none";
Acquire::Retries "3";
Dir::Cache "$dir/cache";
Dir::Etc::SourceList "$dir/sources.list";
Dir::Etc::SourceParts "$dir/empty";
Dir::State::Lists "$dir/lists";
Dir::State::Status "$dir/status";
END
    export APT_CONFIG=$dir/apt.conf
    apt-get -qq update || die "cannot download the lists of packages in $dir/sources.list"
}

# extract_vmlinux BZIMAGE: prints the ELF kernel. Xen needs it, and it boots faster than a bzImage.
extract_vmlinux() {
    local sectors offset length start decompress=zstd
    read -r sectors < <(od -An -tu1 -j $((0x1f1)) -N1 "$1")
    read -r offset length < <(od -An -tu4 -j $((0x248)) -N8 "$1")
    start=$(((sectors + 1) * 512 + offset))
    [[ $(od -An -tx1 -j $start -N1 "$1") != ' fd' ]] || decompress=xz
    # The last four bytes of the payload are its uncompressed size.
    dd if="$1" bs=1M iflag=skip_bytes,count_bytes skip=$start count=$((length - 4)) status=none |
        $decompress -dc
}

# copy_boot_modules ROOT RELEASE DEST: the modules that mount 9p, numbered in load order.
copy_boot_modules() {
    local module n=10
    modprobe -C /dev/null -d "$1" -S "$2" -a --show-depends virtio_pci 9pnet_virtio 9p |
        awk '$1 == "insmod" && !seen[$2]++ { print $2 }' |
        while read -r module; do
            xz -dcf "$module" >"$3/$n-$(basename "${module%.xz}")"
            n=$((n + 1))
        done
}

# build_for_kernel DIR RELEASE [MAKE_ARGUMENT...]: what the guest needs of the kernel in DIR/root.
build_for_kernel() {
    local dir=$1 release=$2 image headers
    is_current "$dir/built" "$(source_hash)" && return

    say "building for $release"
    rm -rf "$dir"/{built,boot-modules,fakegpu}
    mkdir "$dir"/{boot-modules,fakegpu}
    [[ -s $dir/root/lib/modules/$release/modules.dep.bin ]] || depmod -b "$dir/root" "$release"
    image=$dir/root/boot/vmlinuz-$release
    [[ -f $image ]] || image=$dir/root/lib/modules/$release/vmlinuz
    extract_vmlinux "$image" >"$dir/vmlinux"
    copy_boot_modules "$dir/root" "$release" "$dir/boot-modules"

    # Debian's stub Makefile names the headers by absolute path.
    headers=$dir/root/usr/src/linux-headers-$release
    sed -Ei "s#^(include |KBUILD_OUTPUT=).*/usr/src/#\\1$dir/root/usr/src/#" "$headers/Makefile"
    install -m 644 "$KIT"/src/fakegpu/* "$dir/fakegpu"
    make -s -C "$headers" M="$dir/fakegpu" CONFIG_DEBUG_INFO_BTF_MODULES= "${@:3}" modules
    strip -g "$dir"/fakegpu/*.ko
    cp "$dir/fakegpu/stale_int3.ko" "$dir/boot-modules/00-stale_int3.ko"
    source_hash >"$dir/built"
}

setup_linux_6() {
    local dir=$CACHE/linux-$1 meta=linux-image-$1-amd64 image release support
    [[ $1 != 6.1 ]] || meta=linux-image-amd64
    image=$(depends "$meta" '^linux-image-')
    release=${image#linux-image-}
    [[ $release == "$1".* ]] || die "$meta is $release here, not $1; the host must be Debian 12"
    support=$(depends "linux-headers-$release" '^linux-(headers-.*-common|kbuild-.*)$')
    # shellcheck disable=SC2086 # a list of package names
    unpack "$dir" "$image" "linux-headers-$release" $support
    build_for_kernel "$dir" "$release"
}

setup_xen() {
    local dir=$CACHE/xen core libraries
    core=$(depends xen-system-amd64 '^xen-(hypervisor|utils)-[0-9]')
    libraries=$(depends libxen-dev '^libxen')
    # shellcheck disable=SC2086 # lists of package names
    unpack "$dir" $core $libraries libxen-dev xen-utils-common xenstore-utils \
        libyajl2 libnl-3-200 libnl-route-3-200 libncurses6 libext2fs2
    [[ -f $dir/xen.elf ]] && return
    cp -a "$dir/root/lib/." "$dir/root/usr/lib" # the guest sees only root/usr
    zcat "$dir"/root/boot/xen-*-amd64.gz >"$dir/xen.tmp"
    mv "$dir/xen.tmp" "$dir/xen.elf"
}

setup_tools() {
    local dir=$CACHE/tools cc=(gcc -O2 -Wall -Wextra -Werror)
    is_current "$dir/built" "$(source_hash)" && return
    say "building the guest tools"
    rm -rf "$dir"
    mkdir -p "$dir"/{bin,domu}
    "${cc[@]}" -I/usr/include/libdrm -o "$dir/bin/gpuload" "$KIT/src/gpuload.c"
    "${cc[@]}" -o "$dir/bin/kvmspin" "$KIT/src/kvmspin.c"
    "${cc[@]}" -static -s -o "$dir/domu/init" "$KIT/src/domu-init.c"
    echo init | cpio -D "$dir/domu" -o -H newc -R 0:0 --quiet >"$dir/domu.cpio"
    source_hash >"$dir/built"
}

# setup [--xen] [KERNEL], or setup arm64 [PACKAGE...]
setup() {
    [[ $CACHE =~ ^[A-Za-z0-9/._+@-]+$ ]] || die "kbuild cannot work in '$CACHE'; set LAB_CACHE to a plain path"
    check_host
    if [[ ${1:-} == arm64 ]]; then
        setup_arm64 "${@:2}"
        return
    fi
    local xen=0
    if [[ ${1:-} == --xen ]]; then
        xen=1
        shift
    fi
    local kernel=${1:-$DEFAULT_KERNEL}
    (($# <= 1)) || die "setup takes one kernel"
    check_kernel "$kernel"
    mkdir -p "$CACHE"
    exec 9>"$CACHE/lock"
    flock 9
    if [[ $kernel == 7 ]]; then
        setup_linux_7
    else
        setup_linux_6 "$kernel"
    fi
    setup_tools
    ((xen == 0)) || setup_xen
    say "kernel $kernel is ready in $CACHE"
}
