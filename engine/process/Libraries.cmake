# libuv starts child processes and carries their pipes. Debian's package has no CMake files.
find_path(LIBUV_INCLUDE uv.h REQUIRED)
find_library(LIBUV_LIBRARY uv REQUIRED)
target_include_directories(warpline_native SYSTEM PUBLIC ${LIBUV_INCLUDE})
target_link_libraries(warpline_native PUBLIC ${LIBUV_LIBRARY})

# Pasted command lines are read with the parser of the real one.
target_link_libraries(warpline_io PRIVATE CLI11::CLI11)
