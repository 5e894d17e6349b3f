file(GLOB embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
    ${PROJECT_SOURCE_DIR}/resources/profiles/*.json ${PROJECT_SOURCE_DIR}/resources/lessons/[a-z0-9]*
    ${PROJECT_SOURCE_DIR}/resources/desktop/warpline.svg ${PROJECT_SOURCE_DIR}/resources/examples/*.cu
    ${PROJECT_SOURCE_DIR}/resources/export/*.cu ${PROJECT_SOURCE_DIR}/kernels/*.cu
    ${PROJECT_SOURCE_DIR}/resources/injection/*.cpp
    ${PROJECT_SOURCE_DIR}/kernels/Constants.h ${PROJECT_SOURCE_DIR}/kernels/TouchedRanges.h
    ${PROJECT_SOURCE_DIR}/resources/recorder/*.cpp ${PROJECT_SOURCE_DIR}/resources/recorder/*.h)
list(JOIN embedded "," embeddedList)
list(TRANSFORM embedded PREPEND ${PROJECT_SOURCE_DIR}/)
add_custom_command(
    OUTPUT Resources.cpp
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DFILES=${embeddedList} -DOUTPUT=Resources.cpp
            -P ${CMAKE_CURRENT_SOURCE_DIR}/base/Embed.cmake
    DEPENDS ${embedded} base/Embed.cmake
    VERBATIM)

set(unusedSources cuda/NoCudaBackend.cpp)
if(NOT WARPLINE_CUDA)
    file(GLOB unusedSources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} cuda/*.cpp)
    list(REMOVE_ITEM unusedSources cuda/NoCudaBackend.cpp)
endif()

include(Layers.cmake)
set(targetAbove fmt::fmt Threads::Threads)
foreach(group IN LISTS engineTargets)
    list(TRANSFORM ${group}Folders APPEND /*.cpp OUTPUT_VARIABLE patterns)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${patterns})
    list(REMOVE_ITEM sources ${unusedSources})
    if(NOT platform STREQUAL "linux")
        list(FILTER sources EXCLUDE REGEX "^${linuxOnlyFolders}/")
    endif()
    add_library(warpline_${group} STATIC ${sources})
    warpline_unite_folders(warpline_${group})
    target_link_libraries(warpline_${group} PUBLIC ${targetAbove} PRIVATE nlohmann_json::nlohmann_json)
    warpline_precompile_headers(warpline_${group})
    set(targetAbove warpline_${group})
endforeach()

target_sources(warpline_base PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/Resources.cpp ${systemSources})
target_sources(warpline_native PRIVATE ${ownProgramSources})
if(TARGET warpline_manifest)
    target_link_libraries(warpline_base INTERFACE $<TARGET_OBJECTS:warpline_manifest> warpline_manifest)
endif()
target_link_libraries(warpline_base PRIVATE Boost::iostreams ZLIB::ZLIB ${CMAKE_DL_LIBS})
target_include_directories(warpline_base SYSTEM PRIVATE ${RAPIDJSON_INCLUDE})
target_link_libraries(warpline_io PRIVATE ${sqliteTarget} CLI11::CLI11 Boost::headers)
target_include_directories(warpline_io SYSTEM PRIVATE ${RAPIDJSON_INCLUDE})
target_link_libraries(warpline_io PRIVATE ${LIBZIP_LIBRARY})
target_include_directories(warpline_io SYSTEM PRIVATE ${LIBZIP_INCLUDE})
target_link_libraries(warpline_native PUBLIC ${LIBUV_LIBRARY})
target_include_directories(warpline_native SYSTEM PUBLIC ${LIBUV_INCLUDE})

# A compiler vectorizes square roots, roundings and selections only if they need not set errno or trap.
set_source_files_properties(ptx/operations/vector/ComparisonLoops.cpp ptx/operations/vector/ConversionLoops.cpp
    ptx/operations/vector/FloatLoops.cpp ptx/operations/vector/IntegerLoops.cpp
    PROPERTIES COMPILE_OPTIONS "-fno-math-errno;-fno-trapping-math" SKIP_PRECOMPILE_HEADERS ON)

if(WARPLINE_SANITIZERS MATCHES undefined)
    # RapidJSON 1.1 adds an offset to a null pointer before its stack's first allocation.
    set_source_files_properties(files/import/JsonEvents.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=pointer-overflow)
endif()
if(WARPLINE_CUDA)
    target_link_libraries(warpline_native PRIVATE warpline_kernels CUDA::cudart_static)
    if(CUDA_cupti_LIBRARY)
        # Only the headers: the library is opened at run time.
        cmake_path(GET CUDA_cupti_LIBRARY PARENT_PATH cuptiFolder)
        target_include_directories(warpline_native SYSTEM PRIVATE ${cuptiFolder}/../include)
        set_source_files_properties(cuda/CuptiTimer.cpp PROPERTIES
            COMPILE_DEFINITIONS "WARPLINE_CUPTI=1;WARPLINE_CUPTI_FOLDER=\"${cuptiFolder}\"")
    endif()
endif()

set(commit "")
find_package(Git QUIET)
if(Git_FOUND AND EXISTS ${PROJECT_SOURCE_DIR}/.git/logs/HEAD)
    execute_process(COMMAND ${GIT_EXECUTABLE} rev-parse --short HEAD WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
        OUTPUT_VARIABLE commit OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/.git/logs/HEAD)
endif()
if(NOT commit)
    set(commit unknown)
endif()
set(cudaBuild "not built, so runs here are simulated")
if(WARPLINE_CUDA)
    list(JOIN CMAKE_CUDA_ARCHITECTURES " " architectures)
    set(cudaBuild "${CUDAToolkit_VERSION}, architectures ${architectures}, with PTX")
endif()
set_property(SOURCE base/Version.cpp PROPERTY COMPILE_DEFINITIONS
    WARPLINE_VERSION="${PROJECT_VERSION}" WARPLINE_COMMIT="${commit}" "WARPLINE_CUDA_BUILD=\"${cudaBuild}\""
    "WARPLINE_COMPILER=\"${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}\"")
set_property(SOURCE base/Version.cpp PROPERTY SKIP_PRECOMPILE_HEADERS ON)
