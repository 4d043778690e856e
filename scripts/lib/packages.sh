# shellcheck shell=bash
# Installs the packages that packages.txt names, and builds. Sourced by the scripts.

PACKAGE_TABLE=$(dirname "$(realpath "${BASH_SOURCE[0]}")")/packages.txt
OS_RELEASE=${OS_RELEASE:-/etc/os-release}

say() { echo "${0##*/}: $*" >&2; }

as_root() {
    if ((EUID == 0)); then
        "$@"
    elif command -v sudo >/dev/null; then
        sudo "$@"
    else
        say "there is no sudo here; as root, run: $*"
        return 1
    fi
}

os_release() { sed -n "s/^$1=//p" "$OS_RELEASE" 2>/dev/null | tr -d "\"'"; }

is_debian_12() { [[ $(os_release ID) == debian && $(os_release VERSION_ID) == 12 ]]; }

# Prints which column of the table fits this system. A derivative counts as what it is based on.
distribution() {
    local id
    is_debian_12 && echo debian12 && return
    for id in $(os_release ID) $(os_release ID_LIKE); do
        case $id in
        debian) echo debian13 && return ;;
        ubuntu | fedora | arch) echo "$id" && return ;;
        esac
    done
    echo unknown
}

# packages_for known|unknown JOB...: prints this distribution's names for the jobs' packages, or else
# Debian's names for those that the table cannot translate.
packages_for() {
    awk -v distribution="$(distribution)" -v wanted="$1" -v jobs=" ${*:2} " '
        BEGIN {
            split("debian12 debian13 ubuntu fedora arch", distributions)
            for (i in distributions) column[distributions[i]] = i + 0
        }
        /^#/ || NF == 0 { next }
        /^\[/ { job = substr($1, 2, length($1) - 2); next }
        index(jobs, " " job " ") {
            cell = (distribution in column) ? $(column[distribution]) : "?"
            kind = (cell == "?") ? "unknown" : "known"
            if (cell == "?" || cell == "=") cell = $1
            if (kind == wanted && cell != "-") print cell
        }' "$PACKAGE_TABLE" | tr , '\n' | sort -u
}

# missing_packages PACKAGE...: prints those that are not installed.
missing_packages() {
    local package system
    system=$(distribution)
    for package in "$@"; do
        case $system in
        fedora) rpm --query --quiet "$package" ;;
        arch) pacman --deptest "$package" >/dev/null ;;
        *) [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null) == installed* ]] ;;
        esac || echo "$package"
    done
}

# None of these may remove or upgrade the rest of the system. For pacman that means no refresh:
# Arch does not support new lists without a full upgrade.
run_package_manager() {
    case $(distribution) in
    fedora) as_root dnf install --assumeyes --setopt=install_weak_deps=False "$@" ;;
    arch) as_root pacman --sync --needed --noconfirm "$@" ;;
    *)
        # One broken source of other packages need not stop these.
        as_root apt-get update -qq || true
        as_root env DEBIAN_FRONTEND=noninteractive \
            apt-get install -qq --yes --no-install-recommends --no-remove "$@"
        ;;
    esac
}

# install_packages PACKAGE...: installs those that are missing. The names are this distribution's.
install_packages() {
    local missing
    [[ ! ${RINGSIDE_NO_INSTALL:-} ]] || return 0
    mapfile -t missing < <(missing_packages "$@")
    ((${#missing[@]} > 0)) || return 0
    if [[ $(distribution) == unknown ]]; then
        say "you need your distribution's equivalents of these Debian packages: ${missing[*]}"
        return 0
    fi
    say "installing ${missing[*]}"
    run_package_manager "${missing[@]}" >&2 && return
    say "could not install ${missing[*]}"
    case $(distribution) in
    arch) say "if pacman's lists are old, run \`pacman -Syu\` as root and try again" ;;
    ubuntu) say "these need Ubuntu 24.04 or later, with its universe component" ;;
    esac
    say "to build with what is installed already, set RINGSIDE_NO_INSTALL=1"
    return 1
}

# install_for JOB...: the jobs are the table's headings. Where the table lacks a name, this only
# gives Debian's, and the build then says if that package is really needed.
install_for() {
    local known unknown
    [[ ! ${RINGSIDE_NO_INSTALL:-} ]] || return 0
    mapfile -t known < <(packages_for known "$@")
    mapfile -t unknown < <(packages_for unknown "$@")
    ((${#unknown[@]} == 0)) ||
        say "you need your distribution's equivalents of these Debian packages: ${unknown[*]}"
    install_packages "${known[@]}"
}

# On Debian these conflict with cross compilers, so ringside is built even if they are refused.
install_for_i386() {
    [[ $(uname -m) != x86_64 ]] || install_for i386 ||
        say "going on without them; the layer and the shim will not be built for 32-bit programs"
}

install_for_product() { install_for server hud && install_for_i386; }
install_for_tests() { install_for server hud tests lab && install_for_i386; }
install_for_sanitizers() { install_for server hud tests lab sanitizers && install_for_i386; }
install_for_lint() { install_for lint; }

# build ROOT TARGET [CMAKE_OPTION...]: everything it prints goes to standard error.
build() {
    local root=$1 target=$2
    shift 2
    if (($# > 0)) || [[ ! -f $root/build/build.ninja ]]; then
        cmake -S "$root" -B "$root/build" -G Ninja --log-level=WARNING -DRINGSIDE_FETCH_IMGUI=ON \
            "$@" >&2
    fi
    cmake --build "$root/build" --target "$target" --parallel "$(nproc)" >&2
}

# build_sanitized ROOT NAME SANITIZERS TARGET...: builds with Clang, in ROOT/build/NAME.
build_sanitized() {
    local folder=$1/build/$2 flags="-fsanitize=$3 -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS"
    cmake -S "$1" -B "$folder" -G Ninja --log-level=WARNING -DRINGSIDE_TESTS=ON \
        -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 -DCMAKE_BUILD_TYPE=Sanitized \
        -DRINGSIDE_FETCH_IMGUI=ON -DCMAKE_CXX_FLAGS="-O1 -gline-tables-only -w $flags" >&2
    cmake --build "$folder" --parallel "$(nproc)" --target "${@:4}" >&2
}
