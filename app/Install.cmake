include(GNUInstallDirs)
set(share ${CMAKE_INSTALL_DATAROOTDIR})
set(desktop ${PROJECT_SOURCE_DIR}/resources/desktop)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME desktop)

# So that a build from conda-forge's packages still finds their libraries.
if(NOT WARPLINE_PACKAGES)
    set_target_properties(warpline PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
install(TARGETS warpline)

# The program writes its own man page and completion, so they cannot fall behind it.
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
install(CODE "
    file(MAKE_DIRECTORY \"${generated}\")
    execute_process(COMMAND \"$<TARGET_FILE:warpline>\" manual man OUTPUT_FILE \"${generated}/warpline.1\"
        COMMAND_ERROR_IS_FATAL ANY)
    execute_process(COMMAND gzip -9nf \"${generated}/warpline.1\" COMMAND_ERROR_IS_FATAL ANY)
    execute_process(COMMAND \"$<TARGET_FILE:warpline>\" manual bash OUTPUT_FILE \"${generated}/warpline\"
        COMMAND_ERROR_IS_FATAL ANY)")
install(FILES ${generated}/warpline.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${generated}/warpline DESTINATION ${share}/bash-completion/completions)
install(FILES ${desktop}/_warpline DESTINATION ${share}/zsh/vendor-completions)

install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/NOTICES.md
    DESTINATION ${share}/doc/warpline)
install(FILES ${PROJECT_SOURCE_DIR}/NOTICES.md DESTINATION ${share}/doc/warpline RENAME copyright)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${share}/doc/warpline)

if(WARPLINE_GUI)
    install(FILES ${desktop}/warpline.desktop DESTINATION ${share}/applications)
    install(FILES ${desktop}/warpline.svg DESTINATION ${share}/icons/hicolor/scalable/apps)
    install(FILES ${desktop}/warpline.xml DESTINATION ${share}/mime/packages)
endif()
