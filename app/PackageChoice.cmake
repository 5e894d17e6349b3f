# CPack reads this once for each generator: the .deb has the window, and the archive does not.
list(GET CPACK_INSTALL_CMAKE_PROJECTS 0 buildFolder)
if(CPACK_GENERATOR STREQUAL "DEB")
    set(CPACK_INSTALL_CMAKE_PROJECTS "${buildFolder};Warpline;desktop;/")
else()
    set(CPACK_INSTALL_CMAKE_PROJECTS "${buildFolder};Warpline;headless;/")
    set(CPACK_PACKAGE_FILE_NAME "warpline-${CPACK_PACKAGE_VERSION}-headless")
endif()
