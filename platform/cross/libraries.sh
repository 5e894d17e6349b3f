# shellcheck shell=bash
# Builds the libraries other than Qt for $platform, in $prefix, and gathers their licences and sources for a package.

amalgamate_sqlite() {
    cd "$cache/sources/sqlite3" || return
    ./configure --disable-tcl
    make sqlite3.c
}

# Two files of Boost are compiled, and its whole source would take a gigabyte.
unpack_boost() {
    download_debian_source boost1.74 bookworm
    mkdir -p "$cache/sources/boost"
    tar --extract --file "$cache"/downloads/boost1.74/*.orig.tar.* --directory "$cache/sources/boost" \
        --transform 's|.*/||' --wildcards '*/libs/iostreams/src/gzip.cpp' '*/libs/iostreams/src/zlib.cpp'
}

build_libraries() {
    cmake_install "$root/platform/cross/libraries" -DSOURCES="$cache/sources" "$@"
}

prepare_libraries() {
    local package
    for package in fmtlib zlib sqlite3 qcustomplot "$@"; do
        debian_source "$package"
    done
    once source-boost unpack_boost
    once sqlite-amalgamation amalgamate_sqlite
    once "$platform-libraries" build_libraries
}

# copy_licences FOLDER PACKAGE...: Debian's copyright files have each library's notices and terms.
copy_licences() {
    local folder=$1 package
    shift
    mkdir -p "$folder"
    for package in qt6-base qt6-svg; do
        cp "$cache/sources/$package/debian/copyright" "$folder/$package.txt"
    done
    for package in libqcustomplot-dev libfmt-dev zlib1g-dev libsqlite3-dev libboost-iostreams1.74-dev nlohmann-json3-dev \
        rapidjson-dev libcli11-dev "$@"; do
        cp "/usr/share/doc/$package/copyright" "$folder/$package.txt"
    done
    cp /usr/share/common-licenses/LGPL-3 "$folder/LGPL-3.txt"
}

# pack_sources FILE PACKAGE...: the source that the GPL and the LGPL ask for, which is Warpline's and its libraries'.
pack_sources() {
    local file=$1 package header_libraries=(nlohmann-json3 rapidjson cli11)
    shift
    for package in "${header_libraries[@]}"; do
        once "source-$package" download_debian_source "$package" bookworm
    done
    # An empty repository lists what .gitignore leaves, also where the tree is no checkout.
    git init --quiet --bare "$cache/empty.git"
    git -C "$root" --git-dir "$cache/empty.git" --work-tree . ls-files -z --others --exclude-standard |
        tar --create --file "$file" --transform 's|^|warpline/|' --directory "$root" --null --files-from -
    tar --append --file "$file" --transform 's|^|libraries/|' --directory "$cache/downloads" \
        qt6-base qt6-svg qcustomplot fmtlib zlib sqlite3 boost1.74 "${header_libraries[@]}" "$@"
}
