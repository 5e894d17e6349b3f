# Boost.Iostreams reads and writes gzip. RapidJSON decodes Unicode.
find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS iostreams)
target_link_libraries(warpline_base PRIVATE Boost::iostreams)
target_include_directories(warpline_base SYSTEM PRIVATE ${RAPIDJSON_INCLUDE})
