# shellcheck shell=bash
# What the builds for the browser and for Windows share: the cache, and how tools and sources get into it.
# "./dev" reads this file, and provides root, build, install() and compile().

cache=${WARPLINE_PORTS_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/warpline-ports}
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
qt_version=6.8.2

# once NAME COMMAND...: runs a step unless the cache has its result. Its output goes to a log, which a failure names.
once() {
    local name=$1
    shift
    local log=$cache/logs/$name.log
    [[ ! -e $cache/done/$name ]] || return 0
    mkdir -p "$cache/done" "$cache/logs"
    echo "Preparing $name in $cache." >&2
    # Bash ignores "set -e" in a command whose status is tested, but not in one that is waited for.
    "$@" >"$log" 2>&1 &
    if ! wait $!; then
        tail -n 20 "$log" >&2
        echo "Preparing $name failed. The whole log is $log." >&2
        exit 1
    fi
    touch "$cache/done/$name"
}

# conda_forge FOLDER PACKAGE...: installs packages from conda-forge in a folder of the cache.
conda_forge() {
    if ! command -v micromamba >/dev/null; then
        echo "This needs micromamba, to install ${*:2} from conda-forge. Put it on the PATH, and try again." >&2
        return 1
    fi
    micromamba create --yes --no-rc --root-prefix "$cache/micromamba" --prefix "$cache/$1" \
        --override-channels --channel conda-forge "${@:2}"
}

# Runs apt-get on lists of its own, which have the sources of Debian 12 and 13 from this machine's mirror.
source_apt() {
    apt-get -o "Dir::Etc::SourceList=$cache/apt/sources.list" -o Dir::Etc::SourceParts=- \
        -o "Dir::State::Lists=$cache/apt/lists" -o "Dir::Cache=$cache/apt" -o APT::Sandbox::User="$(id -un)" "$@"
}

list_debian_sources() {
    local mirror suite
    # shellcheck disable=SC2016 # The variable is apt's.
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Codename: bookworm' | sed -n 1p)
    if [[ -z $mirror ]]; then
        echo "This build needs Debian 12, after \"apt-get update\". Elsewhere, use a container of it." >&2
        return 1
    fi
    mkdir -p "$cache/apt/lists/partial"
    for suite in bookworm trixie; do
        echo "deb-src [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $suite main"
    done >"$cache/apt/sources.list"
    source_apt update --error-on=any
}

download_debian_source() {
    local package=$1 suite=$2
    rm -rf "$cache/downloads/$package"
    mkdir -p "$cache/downloads/$package"
    (cd "$cache/downloads/$package" && source_apt source --download-only --only-source "$package/$suite")
}

unpack_debian_source() {
    download_debian_source "$@"
    rm -rf "$cache/sources/$1"
    mkdir -p "$cache/sources"
    dpkg-source --extract --no-copy "$cache/downloads/$1"/*.dsc "$cache/sources/$1"
}

# debian_source PACKAGE [SUITE]: leaves a source package, with Debian's fixes, in the cache's "sources".
debian_source() {
    once debian-lists list_debian_sources
    once "source-$1" unpack_debian_source "$1" "${2:-bookworm}"
}

# cmake_install SOURCE OPTION...: builds a CMake project with $toolchain, and installs it in $prefix.
cmake_install() {
    local source=$1 tree
    shift
    tree=$cache/$platform/build/$(basename "$source")
    cmake -S "$source" -B "$tree" -G Ninja --toolchain "$toolchain" --install-prefix "$prefix" \
        -DCMAKE_BUILD_TYPE=Release -DBUILD_SHARED_LIBS=OFF -DCMAKE_INSTALL_LIBDIR=lib \
        -DCMAKE_FIND_ROOT_PATH="$prefix" "$@"
    cmake --build "$tree" --parallel "$jobs" --target install
    rm -rf "$tree"
}
