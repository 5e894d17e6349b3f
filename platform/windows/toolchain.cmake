# Debian's MinGW-w64, in the variant that has std::thread.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(mingw x86_64-w64-mingw32)
set(CMAKE_C_COMPILER ${mingw}-gcc-posix)
set(CMAKE_CXX_COMPILER ${mingw}-g++-posix)
set(CMAKE_RC_COMPILER ${mingw}-windres)

# Nothing of the building machine's may be linked, and the program needs no DLL of the compiler's.
list(APPEND CMAKE_FIND_ROOT_PATH /usr/${mingw})
foreach(kind LIBRARY INCLUDE PACKAGE)
    set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
# GNU ld takes minutes for what lld links in seconds.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-static -B/usr/lib/llvm-14/bin -fuse-ld=lld")
