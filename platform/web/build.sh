# shellcheck shell=bash
# Builds the site in build-web/site.

emscripten_version=3.1.58

use_emscripten() {
    platform=web
    emulator=node
    prefix=$cache/web/prefix
    once emscripten conda_forge emscripten "emscripten=$emscripten_version"
    emscripten=$cache/emscripten/lib/emscripten-$emscripten_version
    toolchain=$emscripten/cmake/Modules/Platform/Emscripten.cmake
    export PATH=$PATH:$cache/emscripten/bin EMCC_CORES=$jobs
    # Qt finds Emscripten as it lies in the emsdk, through a file that names its folder.
    export EMSDK=$cache/emscripten/lib
    echo "EMSCRIPTEN_ROOT = emsdk_path + '/emscripten-$emscripten_version'" >"$EMSDK/.emscripten"
}

prepare_web_qt() {
    prepare_qt -DQT_QMAKE_TARGET_MKSPEC=wasm-emscripten -DFEATURE_thread=ON -DFEATURE_wasm_exceptions=ON
}

# The hash in the folder's name keeps a browser's cache from mixing two builds.
assemble_site() {
    local site=$build/site page=$root/platform/web/page folder
    folder=app-$(cat "$build"/warpline.{js,wasm} "$page"/*.js | sha256sum | cut -c 1-10)
    rm -rf "$site"
    mkdir -p "$site/$folder"
    cp "$build"/warpline*.js "$page"/{start,load,files,storage}.js "$site/$folder"
    gzip --best --no-name <"$build/warpline.wasm" >"$site/$folder/warpline.packed"
    sed "s/@BUILD@/$folder/; s/@DOWNLOAD_BYTES@/$(stat -c %s "$site/$folder/warpline.packed")/" \
        "$page/index.html" >"$site/index.html"
    cp "$page/isolate.js" "$root/resources/desktop/warpline.svg" "$site"
    cp "$root/NOTICES.md" "$site/NOTICES.txt"
    cp "$root/LICENSE" "$site/LICENSE.txt"
    copy_licences "$site/licences" fonts-dejavu-core
    cp "$cache/sources/libiberty/debian/copyright" "$site/licences/libiberty.txt"
    cp "$emscripten/LICENSE" "$site/licences/emscripten.txt"
    cp "$emscripten/system/lib/libc/musl/COPYRIGHT" "$site/licences/musl.txt"
    cp "$emscripten/system/lib/libcxx/LICENSE.TXT" "$site/licences/libc++.txt"
    pack_sources "$build/warpline-source.tar" libiberty
}

build_site() {
    use_emscripten
    prepare_web_qt
    prepare_libraries libiberty
    configure_port build-web
    compile --target warpline
    assemble_site
    echo "The site is in $build/site." >&2
}

serve_site() {
    local port=${1:-8000}
    echo "Open http://127.0.0.1:$port/ in a browser. Ctrl+C stops the server." >&2
    exec python3 -m http.server --bind 127.0.0.1 --directory "$build/site" "$port"
}

# Debian's own Python has Selenium. Nothing is written into the checkout.
drive_browsers() {
    install chromium chromium-driver firefox-esr python3-selenium python3-pytest
    once geckodriver conda_forge geckodriver geckodriver
    PATH=$PATH:$cache/geckodriver/bin /usr/bin/python3 -B "$@"
}

test_site() {
    # The desktop program must open what the page saves.
    build=$root/build build_program
    drive_browsers -m pytest -p no:cacheprovider "$root/tests/platforms/browser" "$@"
}
