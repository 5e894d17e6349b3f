# Gives the libraries in WARPLINE_CROSS_PREFIX the names that ../Libraries.cmake gives the machine's own. The engine's
# static libraries compile before any of them is built.
include(${CMAKE_CURRENT_LIST_DIR}/Headers.cmake)
link_directories(${WARPLINE_CROSS_PREFIX}/lib)

function(warpline_cross_library target)
    add_library(${target} INTERFACE IMPORTED GLOBAL)
    target_link_libraries(${target} INTERFACE ${ARGN})
endfunction()

warpline_cross_library(nlohmann_json::nlohmann_json)
warpline_cross_library(CLI11::CLI11)
warpline_cross_library(Boost::headers)
warpline_cross_library(fmt::fmt fmt)
warpline_cross_library(ZLIB::ZLIB zlib)
warpline_cross_library(Boost::iostreams boost_iostreams zlib)
warpline_cross_library(SQLite::SQLite3 sqlite)
warpline_cross_library(GTest::gmock gmock)
warpline_cross_library(GTest::gtest_main gmock)
set(sqliteTarget SQLite::SQLite3)

if(WIN32)
    # The browser neither starts processes nor grades a class.
    add_compile_definitions(ZIP_STATIC)
    set(LIBZIP_LIBRARY zip zlib advapi32)
    set(LIBUV_LIBRARY uv advapi32 iphlpapi psapi user32 userenv ws2_32)
else()
    link_libraries(demangle)
endif()
