# shellcheck shell=bash
# `lab setup arm64`: unpacks an arm64 kernel, an arm64 system and a cross compiler into the cache.
# The host's apt and dpkg never learn of arm64, and its g++-multilib can stay.

ARM64=$CACHE/arm64
ARM64_PROGRAMS=(bash busybox-static coreutils jq kmod libc6-dev linux-perf util-linux)
# The C library comes from the arm64 system, so Debian's libc6-dev-arm64-cross is left out.
CROSS_COMPILER=({binutils,cpp-12,gcc-12,g++-12}-aarch64-linux-gnu
    {libatomic1,libgcc-12-dev,libgcc-s1,libstdc++-12-dev,libstdc++6}-arm64-cross)

arm64_packages() { printf '%s\n' "${ARM64_PROGRAMS[@]}" "$@" | sort -u; }

# Makes apt see Debian's arm64 packages, from the host's mirrors, on a system with none installed.
use_arm64_apt() {
    local sources
    # shellcheck disable=SC2016 # apt fills these in
    sources=$(apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) $(COMPONENT)' \
        'Origin: Debian' 'Created-By: Packages' | sort -u)
    use_private_apt "$ARM64/apt" arm64 "$sources"
}

# with_dependencies PACKAGE...: all that apt would install for them.
with_dependencies() {
    apt-get --simulate --no-install-recommends install "$@" | awk '$1 == "Inst" { print $2 }'
}

# merge_usr ROOT: the guest sees only ROOT/usr, and the linker must not follow links out of ROOT.
merge_usr() {
    local dir link
    for dir in bin sbin lib; do
        [[ ! -L $1/$dir ]] || continue
        cp -al --remove-destination "$1/$dir" "$1/usr"
        rm -r "${1:?}/$dir"
        ln -s "usr/$dir" "$1/$dir"
    done
    find "$1/usr/lib" -type l -lname '/*' | while read -r link; do
        ln -sfnr "$1$(readlink "$link")" "$link"
    done
}

setup_arm64_kernel() {
    local dir=$ARM64/linux image release
    image=$(depends "linux-image-$DEFAULT_KERNEL-arm64" '^linux-image-')
    release=${image#linux-image-}
    unpack "$dir" "$image"
    [[ ! -e $dir/vmlinux ]] || return 0
    mkdir -p "$dir/boot-modules"
    depmod -b "$dir/root" "$release"
    copy_boot_modules "$dir/root" "$release" "$dir/boot-modules"
    ln -s "root/boot/vmlinuz-$release" "$dir/vmlinux"
}

# Writes the programs gcc and g++, which build for the arm64 system.
setup_cross_compiler() {
    local dir=$ARM64/compiler name
    unpack "$dir" "${CROSS_COMPILER[@]}"
    for name in gcc g++; do
        cat >"$dir/$name" <<END
#!/bin/sh
export LD_LIBRARY_PATH=$dir/root/usr/lib/x86_64-linux-gnu
exec $dir/root/usr/bin/aarch64-linux-gnu-$name-12 --sysroot=$ARM64/system/root "\$@"
END
        chmod +x "$dir/$name"
    done
}

# setup_arm64 [PACKAGE...]: the arm64 system gets these packages too.
setup_arm64() {
    local packages
    command -v qemu-system-aarch64 >/dev/null || die "missing host packages; run: apt-get install qemu-system-arm"
    mkdir -p "$ARM64"
    exec 9>"$ARM64/lock"
    flock 9
    rm -f "$ARM64/ready"
    setup_cross_compiler
    use_arm64_apt
    setup_arm64_kernel
    packages=$(with_dependencies "${ARM64_PROGRAMS[@]}" "$@")
    # shellcheck disable=SC2086 # a list of package names
    unpack "$ARM64/system" $packages
    merge_usr "$ARM64/system/root"
    arm64_packages "$@" >"$ARM64/ready"
    say "the arm64 machine is ready in $ARM64"
}

# is_arm64_ready [PACKAGE...]
is_arm64_ready() {
    [[ -f $ARM64/ready && ! $(arm64_packages "$@" | comm -23 - "$ARM64/ready") ]]
}
