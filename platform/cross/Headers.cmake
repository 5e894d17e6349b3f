# The libraries are built from Debian's sources, so the headers of Debian's packages fit them. A cross compiler must not
# see the rest of /usr/include, so each gets a link in `crossHeaders`.
set(crossHeaders ${PROJECT_BINARY_DIR}/libraries)
file(MAKE_DIRECTORY ${crossHeaders})
foreach(name boost CLI fmt gmock gtest nlohmann rapidjson sqlite3.h uv uv.h zconf.h zip.h
        zipconf.h zlib.h)
    file(CREATE_LINK /usr/include/${name} ${crossHeaders}/${name} SYMBOLIC)
endforeach()
include_directories(SYSTEM ${crossHeaders})
