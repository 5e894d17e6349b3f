# shellcheck shell=bash
# The commands of "./dev" that are about both the browser and Windows.

# configure_port FOLDER OPTION...: sets $build, and configures Warpline there for $platform.
configure_port() {
    build=$root/$1
    shift
    # Debian's Qt leaves plugins out of a static link unless it is told otherwise.
    cmake -S "$root" -B "$build" -G Ninja --log-level=WARNING --toolchain "$toolchain" \
        -DCMAKE_CROSSCOMPILING_EMULATOR="$emulator" -DCMAKE_CXX_FLAGS_RELEASE='-O2 -DNDEBUG' \
        -DWARPLINE_CROSS_PREFIX="$prefix" -DCMAKE_FIND_ROOT_PATH="$prefix" \
        -DQT_HOST_PATH="$cache/qt-tools" -DQT_SKIP_AUTO_PLUGIN_INCLUSION=OFF \
        -DWARPLINE_QCUSTOMPLOT_SOURCE="$cache/sources/qcustomplot" -DWARPLINE_TESTS=OFF "$@" >&2
}

# The compilers stop before they generate code, and no archive is made. That finds the same errors in a third of the time.
configure_engine() {
    configure_port "$1" --no-warn-unused-cli -DWARPLINE_GUI=OFF -DCMAKE_BUILD_TYPE=Release \
        -DCMAKE_CXX_FLAGS_RELEASE=-fsyntax-only -DCMAKE_CXX_CREATE_STATIC_LIBRARY=true
}

# This needs neither Qt nor any library to be built, so CI can afford it.
compile_engine_for_ports() {
    use_mingw
    configure_engine build-engine-windows
    compile --target warpline_native
    use_emscripten
    configure_engine build-engine-web
    compile --target warpline_io
}

# Prints what differs from Linux in the figures of every lesson, and of the files that are named.
compare_figures() {
    local expected=$root/build/figures.txt files=("$@") status=0
    (($#)) || files=("$root"/tests/data/traces/*.gz)
    build_tests --target warpline_figures
    "$build/warpline_figures" "${files[@]}" >"$expected"

    use_mingw
    use_wine
    prepare_windows_qt
    prepare_windows_libraries
    configure_port build-windows
    compile --target warpline_figures
    wine "$build/warpline_figures.exe" "${files[@]}" | diff -U 2 "$expected" - --label Linux --label Windows || status=1

    use_emscripten
    prepare_web_qt
    prepare_libraries libiberty
    configure_port build-web
    compile --target warpline_figures
    node "$build/warpline_figures.js" "${files[@]}" | diff -U 2 "$expected" - --label Linux --label WebAssembly || status=1

    ((status != 0)) || echo "All $(wc -l <"$expected") lines are the same on Linux, on Windows and in WebAssembly."
    return $status
}

# Lints what the Linux build does not compile. It is run in the root of the checkout.
lint_ports() {
    once linters conda_forge linters actionlint=1.7 ruff=0.16
    "$cache/linters/bin/actionlint" .github/workflows/*.yml
    sources '*.py' | xargs -0 "$cache/linters/bin/ruff" check --quiet --no-cache
    sources '*.py' | xargs -0 "$cache/linters/bin/ruff" format --quiet --no-cache --diff

    local flags=(-std=c++20 -I. -Wall -Wextra -Wno-missing-field-initializers) qt=/usr/include/x86_64-linux-gnu/qt6
    # These define members that need their object on Linux.
    clang-tidy-22 --quiet --checks=-readability-convert-member-functions-to-static \
        platform/{macos,remote-only}/*.cpp -- "${flags[@]}" -isystem .ci/macos &
    local others=$!

    use_emscripten
    configure_engine build-engine-web
    local script
    for script in platform/web/page/*.js; do
        node --input-type=module --check <"$script"
    done
    # In libc++'s headers, the linter sees that copying any string can throw.
    clang-tidy-22 --quiet --checks=-bugprone-exception-escape platform/web/*.cpp -- "${flags[@]}" \
        --target=wasm32-unknown-emscripten -pthread -fexperimental-library --sysroot="$emscripten/cache/sysroot" \
        -iwithsysroot/include/compat -isystem"$build/libraries" -isystem"$qt"{,/QtCore,/QtGui,/QtWidgets}

    use_mingw
    configure_engine build-engine-windows
    clang-tidy-22 --quiet platform/windows/*.cpp tests/platforms/windows/*.cpp -- "${flags[@]}" \
        --target=x86_64-w64-mingw32 -isystem "$build/libraries" -DWIN32_LEAN_AND_MEAN
    wait "$others"
}
