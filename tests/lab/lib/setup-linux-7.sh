# shellcheck shell=bash
# `lab setup 7`: unpacks Linux 7 from Debian 13's backports. Its build tools and its compiler need
# Debian 13's C library, so that is unpacked too, and they run through its loader.

# fakegpu is written against this series. Once the backports have dropped it, their newest is used.
LINUX_7_SERIES=7.3
DEBIAN_13_TOOLS=({cpp,gcc}-14-x86-64-linux-gnu libc6 libelf1t64 libgmp10 libisl23 libmpc3 libmpfr6
    libzstd1 zlib1g)

use_debian_13_apt() {
    local sources
    # shellcheck disable=SC2016 # apt fills this in
    sources=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Codename: bookworm' \
        'Created-By: Packages' | awk 'NR == 1 { print "deb", $1, "trixie main\ndeb", $1, "trixie-backports main" }')
    use_private_apt "$CACHE/debian-13-apt" amd64 "$sources"
}

linux_7_release() {
    local image
    image=$(apt-cache pkgnames "linux-image-$LINUX_7_SERIES." | sed -n '/+deb13-amd64$/p' | sort -V | tail -n 1)
    [[ $image ]] || image=$(depends linux-image-amd64/trixie-backports '^linux-image-')
    echo "${image#linux-image-}"
}

# wrap SCRIPT COMMAND...: writes a script that runs the command with its own arguments added.
wrap() {
    printf '#!/bin/sh\nexec %s "$@"\n' "${*:2}" >"$1"
    chmod +x "$1"
}

# A subshell, so that apt is the host's again afterwards.
setup_linux_7() (
    local dir=$CACHE/linux-7 release parts tool
    local libraries=$dir/root/usr/lib/x86_64-linux-gnu
    local loader=("$libraries/ld-linux-x86-64.so.2" --library-path "$libraries")
    use_debian_13_apt
    release=$(linux_7_release)
    parts=$(depends "linux-image-$release" '^linux-(binary|modules)-'
        depends "linux-headers-$release" '^linux-(base-.*|headers-.*-common|kbuild-.*)$')
    # shellcheck disable=SC2086 # a list of package names
    unpack "$dir" "linux-headers-$release" $parts "${DEBIAN_13_TOOLS[@]}"
    ln -sfn usr/lib "$dir/root/lib"

    for tool in "$dir"/root/usr/lib/linux-kbuild-*/{scripts/mod/modpost.real-lsb-64,tools/objtool/objtool.real-x86}; do
        [[ -e $tool.elf ]] || mv "$tool" "$tool.elf"
        wrap "$tool" "${loader[@]}" "$tool.elf"
    done
    # The assembler is the host's, which the loader finds only by its whole path.
    wrap "$dir/gcc" "${loader[@]}" "$dir/root/usr/bin/x86_64-linux-gnu-gcc-14" -B/usr/bin/ \
        -wrapper "$(IFS=, && echo "${loader[*]}")"
    build_for_kernel "$dir" "$release" CC="$dir/gcc"
)
