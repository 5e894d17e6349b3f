# Chooses the sources of this folder for the system that is built for.
#   platform           linux, macos, windows or web
#   systemSources      They define engine/base/System.h.
#   ownProgramSources  They run a person's own program, or say where to.
set(platformFolder ${CMAKE_CURRENT_LIST_DIR})
set(posixSystem ${platformFolder}/posix/PosixSystem.cpp)
set(ownProgramSources ${platformFolder}/remote-only/RemoteOnly.cpp)

if(EMSCRIPTEN)
    set(platform web)
    set(systemSources ${posixSystem} ${platformFolder}/web/WebSystem.cpp)
    # The last of these gives std::jthread and std::stop_token.
    add_compile_options(-pthread -fwasm-exceptions -fexperimental-library)
    add_link_options(-pthread -fwasm-exceptions)
elseif(WIN32)
    set(platform windows)
    set(systemSources ${platformFolder}/windows/WindowsSystem.cpp)
    add_compile_definitions(WIN32_LEAN_AND_MEAN)
    # A unit that is not optimized has more sections than an ordinary object file holds.
    set(unoptimizedOptions -Wa,-mbig-obj)
    add_compile_options($<$<CONFIG:Debug>:${unoptimizedOptions}>)
    # The limits on nesting are made for Linux's 8 MiB of stack.
    add_link_options(LINKER:--stack,8388608)
    # Every program needs the manifest, which makes its narrow strings UTF-8.
    enable_language(RC)
    add_library(warpline_manifest OBJECT ${platformFolder}/windows/warpline.rc)
    include(${platformFolder}/windows/Utf8Paths.cmake)
elseif(APPLE)
    set(platform macos)
    set(systemSources ${posixSystem} ${platformFolder}/macos/MacSystem.cpp)
    # A fused multiply-add rounds differently, and the simulator must give the figures that the grader gets.
    add_compile_options(-fexperimental-library -ffp-contract=off)
else()
    set(platform linux)
    set(systemSources ${posixSystem} ${platformFolder}/linux/LinuxSystem.cpp)
    set(ownProgramSources ${platformFolder}/linux/OwnPrograms.cpp)
endif()
