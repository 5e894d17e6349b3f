# shellcheck shell=bash
# Builds a static Qt for $platform, in $prefix. Neither Debian nor conda-forge has one for the browser or for MinGW.

# What Warpline does not use. Leaving it out halves the build, and makes the download smaller.
unused_qt_features=(
    concurrent dbus network printsupport sql testlib xml androiddeployqt
    opengl opengles2 dynamicgl vulkan direct2d1_1 glib icu zstd gif jpeg ico pkg_config system_zlib
    stack_clash_protection stack_protector mimetype_database textodfwriter tuiotouch tabletevent movie
    calendarwidget colordialog columnview commandlinkbutton datawidgetmapper datetimeedit dial errormessage
    fontcombobox fontdialog graphicsview keysequenceedit lcdnumber mdiarea progressdialog splashscreen
    systemtrayicon toolbox undoview wizard style_windowsvista style_windows11
)

patch_qt() {
    patch --directory "$cache/sources/qt6-base" --strip 1 --forward <"$root/platform/cross/qt.patch"
}

# build_qt_module MODULE OPTION...
build_qt_module() {
    local module=$1 feature options=()
    shift
    for feature in "${unused_qt_features[@]}"; do
        options+=("-DFEATURE_$feature=OFF")
    done
    cmake_install "$cache/sources/$module" -DQT_HOST_PATH="$cache/qt-tools" -DQT_UNITY_BUILD=ON -DBUILD_WITH_PCH=OFF \
        -DQT_GENERATE_SBOM=OFF -DFEATURE_optimize_size=ON -DINPUT_opengl=no "${options[@]}" "$@"
}

# prepare_qt OPTION...: the options go to Qt Base.
prepare_qt() {
    # Qt's own tools, such as moc, must have the version of the Qt that is built.
    once qt-tools conda_forge qt-tools "qt6-main=$qt_version"
    debian_source qt6-base trixie
    debian_source qt6-svg trixie
    once qt-patch patch_qt
    once "$platform-qt6-base" build_qt_module qt6-base "$@"
    once "$platform-qt6-svg" build_qt_module qt6-svg
}
