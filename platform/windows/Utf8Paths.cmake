# Before 12.3, GCC's std::filesystem::path reads a narrow string on Windows as Latin-1, and writes one as UTF-8 (its bug
# 95048). A copy of that header, mended as later releases are, stands before the original.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12.3)
    find_file(pathHeader bits/fs_path.h PATHS ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES} NO_CMAKE_FIND_ROOT_PATH REQUIRED)
    file(READ ${pathHeader} header)
    string(REPLACE "_UCvt : std::codecvt<wchar_t, char, std::mbstate_t>" "_UCvt : std::codecvt_utf8_utf16<wchar_t>"
        header "${header}")
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/mended/bits/fs_path.h CONTENT "@header@" @ONLY)
    include_directories(SYSTEM ${PROJECT_BINARY_DIR}/mended)
endif()
