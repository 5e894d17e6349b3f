# shellcheck shell=bash
# Builds the installer and the portable zip in build-windows.

use_mingw() {
    install g++-mingw-w64-x86-64-posix lld-14
    platform=windows
    emulator=wine
    prefix=$cache/windows/prefix
    toolchain=$root/platform/windows/toolchain.cmake
}

# Debian 12's MinGW-w64 declares too little of UI Automation, through which Qt serves screen readers.
add_automation_headers() {
    cp "$cache"/sources/mingw-w64/mingw-w64-headers/include/uiautomation*.h \
        "$cache/sources/qt6-base/src/plugins/platforms/windows"
}

prepare_windows_qt() {
    debian_source qt6-base trixie
    debian_source mingw-w64 trixie
    once automation-headers add_automation_headers
    prepare_qt -DQT_QMAKE_TARGET_MKSPEC=win32-g++ -DFEATURE_freetype=OFF
}

build_libzip() {
    local part options=(-DZLIB_INCLUDE_DIR="$cache/sources/zlib" -DZLIB_LIBRARY="$prefix/lib/libzlib.a")
    for part in ENABLE_{BZIP2,LZMA,GNUTLS,MBEDTLS,OPENSSL,WINDOWS_CRYPTO} BUILD_{TOOLS,REGRESS,EXAMPLES,DOC}; do
        options+=("-D$part=OFF")
    done
    cmake_install "$cache/sources/libzip" "${options[@]}"
}

prepare_windows_libraries() {
    prepare_libraries libuv1 libzip
    once windows-libzip build_libzip
}

# Prints the uninstaller's command for each file and folder, the innermost first.
list_deletions() {
    # shellcheck disable=SC2016,SC1003 # The variable is NSIS's, and the backslash tr's.
    find "$1" -mindepth 1 -depth -type f -printf 'Delete "$INSTDIR/%P"\n' -o -printf 'RMDir "$INSTDIR/%P"\n' | tr / '\\'
}

assemble_windows_packages() {
    local version folder=$build/Warpline
    version=$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' "$build/CMakeCache.txt")
    local name=$build/warpline-$version-windows
    rm -rf "$folder" "$name.zip"
    mkdir "$folder"
    # The two differ in one field of the header: Windows opens no console for the second.
    x86_64-w64-mingw32-objcopy --strip-all "$build/warpline.exe" "$folder/warpline.exe"
    x86_64-w64-mingw32-objcopy --subsystem windows "$folder/warpline.exe" "$folder/warpline-window.exe"
    cp -r "$root"/{README.md,NOTICES.md,LICENSE,docs} "$folder"
    copy_licences "$folder/licences" libuv1-dev libzip-dev mingw-w64-common gcc-mingw-w64-base nsis-common
    (cd "$build" && zip --quiet --recurse-paths "$name.zip" Warpline)
    list_deletions "$folder" >"$build/deletions.nsh"
    makensis -V2 -WX -DVERSION="$version" -DFILES="$folder" -DDELETIONS="$build/deletions.nsh" \
        -DOUTPUT="$name-setup.exe" "$root/platform/windows/installer.nsi"
    pack_sources "$build/warpline-source.tar" libuv1 libzip
    echo "The installer is $name-setup.exe, and the portable program $name.zip." >&2
}

build_windows() {
    install nsis zip
    use_mingw
    prepare_windows_qt
    prepare_windows_libraries
    configure_port build-windows "$@"
    compile --target warpline
    assemble_windows_packages
}

# Wine gets a folder and a home of its own, and adds nothing to the desktop's menus.
use_wine() {
    install wine wine64 xvfb xauth xdotool
    export WINEPREFIX=$cache/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=' LC_ALL=C.UTF-8
    HOME=$cache once wine-prefix xvfb-run --auto-servernum sh -c 'wineboot --init && wineserver --wait'
}

test_windows() {
    use_mingw
    use_wine
    once windows-test-libraries build_libraries -DFOR_TESTS=ON
    build_windows -DWARPLINE_TESTS=ON
    compile
    xvfb-run --auto-servernum --server-args='-screen 0 1600x900x24' \
        ctest --test-dir "$build" --output-on-failure --no-tests=error "$@"
}
