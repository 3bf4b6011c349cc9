# Shared by scripts/run, scripts/test and .ci/run. All of it prints to standard error, which leaves
# standard output to kdeck.
# shellcheck shell=bash

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
build=${KDECK_BUILD:-$root/build}

# g++ and git are needed at run time too: for the cpu device, and to read a checkout's history.
build_packages=(gcc g++ git cmake ninja-build pkg-config libglib2.0-dev libjansson-dev
    libsqlite3-dev libcsv-dev libncurses-dev libopenblas-dev)
# shellcheck disable=SC2034
test_packages=(libcmocka-dev tmux)

# ROCm 7's rocm-smi header includes one of libdrm's. No ROCm package is ever installed here.
if [[ -d ${ROCM_PATH:-/opt/rocm} ]]; then
    build_packages+=(libdrm-dev)
fi

say() { echo "kdeck: $*" >&2; }

die() {
    say "$@"
    exit 2
}

is_installed() {
    [[ $(dpkg-query -W -f='${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]
}

# Installs those of the named Debian packages that are missing.
install_packages() {
    local package missing=() as_root=()
    if ! command -v apt-get >/dev/null; then
        [[ -x $build/kdeck ]] || say "this system has no apt; see docs/install.md for what to install"
        return 0
    fi
    for package; do
        is_installed "$package" || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    if ((EUID != 0)); then
        command -v sudo >/dev/null ||
            die "packages are missing and there is no sudo; as root, run: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    say "installing with ${as_root[*]:+sudo }apt-get: ${missing[*]}"
    local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o Dpkg::Use-Pty=0)
    # One unreachable source, such as a vendor's, need not stop the others from serving.
    "${apt[@]}" update </dev/null >&2 || say "apt-get update failed; trying the lists at hand"
    "${apt[@]}" install -y --no-install-recommends --no-remove "${missing[@]}" </dev/null >&2 ||
        die "could not install ${missing[*]}; see docs/install.md for building without them"
}

# Configures with the given CMake arguments, and builds. Configuring each time finds new SDKs.
build_kdeck() {
    local log first=()
    [[ -f $build/CMakeCache.txt ]] || first=(-G Ninja -DKDECK_TESTS=OFF)
    log=$(cmake -S "$root" -B "$build" "${first[@]}" "$@" 2>&1) ||
        die "could not configure the build:"$'\n'"$log"
    if ((${#first[@]})); then
        say "building in $build"
        sed -nE 's/^-- ((HIP|CUDA): .*|.* was not found .*)/  \1/p' <<<"$log" >&2
    fi
    if [[ -t 2 ]]; then
        cmake --build "$build" >&2 || die "the build failed"
    else
        log=$(cmake --build "$build" 2>&1) || die "the build failed:"$'\n'"$log"
    fi
}
