# The headless archive: the program without Qt, and every library but C's and the driver.
add_executable(warpline_headless NoGui.cpp)
target_link_libraries(warpline_headless PRIVATE warpline_commands)
# Cluster nodes often have an older C++ runtime, so the archive's own must serve its libraries too.
target_link_options(warpline_headless PRIVATE LINKER:--disable-new-dtags)
set_target_properties(warpline_headless PROPERTIES
    OUTPUT_NAME warpline RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/headless INSTALL_RPATH "$ORIGIN/../lib")
set(headless COMPONENT headless EXCLUDE_FROM_ALL)
install(TARGETS warpline_headless RUNTIME_DEPENDENCY_SET libraries RUNTIME DESTINATION bin ${headless})
install(RUNTIME_DEPENDENCY_SET libraries PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|util|pthread|cuda)\\.so"
    LIBRARY DESTINATION lib ${headless})
if(CUDA_cupti_LIBRARY)
    # It is opened at run time, where no tool sees it.
    file(REAL_PATH ${CUDA_cupti_LIBRARY} cupti)
    install(FILES ${cupti} DESTINATION lib RENAME libcupti.so.${CUDAToolkit_VERSION_MAJOR} ${headless})
endif()
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/NOTICES.md DESTINATION . ${headless})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION . ${headless} FILES_MATCHING PATTERN *.md)

# The notices that the licences of the built-in libraries ask for, as Debian has them.
set(notices "")
foreach(package libfmt-dev libsqlite3-dev zlib1g-dev nlohmann-json3-dev rapidjson-dev libcli11-dev libuv1-dev
        libzip-dev libbz2-1.0 libssl3
        libboost-iostreams${Boost_VERSION_MAJOR}.${Boost_VERSION_MINOR}-dev libstdc++6)
    list(APPEND notices ${package} /usr/share/doc/${package}/copyright)
endforeach()
if(WARPLINE_CUDA)
    # NVIDIA's installer, conda and NVIDIA's Python packages each have their own place for it.
    set(toolkit ${CUDAToolkit_BIN_DIR}/..)
    file(GLOB licences ${toolkit}/EULA.txt ${toolkit}/LICENSE ${toolkit}/dist-info/nvidia_cuda_runtime-*/licenses/License.txt)
    list(APPEND licences ${toolkit}/EULA.txt)
    list(GET licences 0 licence)
    list(APPEND notices cuda ${licence})
endif()
while(notices)
    list(POP_FRONT notices name file)
    if(EXISTS ${file})
        file(REAL_PATH ${file} file)
        install(FILES ${file} DESTINATION ${share}/doc/warpline/licences RENAME ${name})
        install(FILES ${file} DESTINATION licences RENAME ${name} ${headless})
    else()
        message(WARNING "The packages will lack the licence of ${name}: there is no ${file}.")
    endif()
endwhile()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_SOURCE_DIR}/PackageChoice.cmake)
set(CPACK_PACKAGE_NAME warpline)
set(CPACK_PACKAGE_CONTACT "The Warpline project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "timeline and simulator of CUDA streams")
set(CPACK_PACKAGE_DESCRIPTION "Runs or simulates CUDA stream pipelines, and shows what each of the GPU's\nengines did. It runs your own CUDA programs with or without a GPU, has\nlessons, and reads the traces of Nsight Systems.")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# Qt loads these at run time.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "qt6-qpa-plugins, fonts-dejavu-core")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "openssh-client, shared-mime-info, g++, python3-pip, bubblewrap")
include(CPack)
