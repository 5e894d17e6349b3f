# The assembler's time grows with the square of a unit's sections.
set_target_properties(warpline_engine_tests PROPERTIES UNITY_BUILD_MODE BATCH UNITY_BUILD_BATCH_SIZE 7)

add_executable(warpline_windows_tests ${CMAKE_CURRENT_LIST_DIR}/WindowsTest.cpp)
target_link_libraries(warpline_windows_tests PRIVATE warpline_test_support GTest::gtest_main nlohmann_json::nlohmann_json)
target_compile_options(warpline_windows_tests PRIVATE -O0)
add_dependencies(warpline_windows_tests warpline warpline_pretend_worker)
add_test(NAME windows COMMAND warpline_windows_tests --gtest_brief=1)
add_test(NAME installer COMMAND ${CMAKE_CURRENT_LIST_DIR}/try-installer
    ${PROJECT_BINARY_DIR}/warpline-${PROJECT_VERSION}-windows-setup.exe)
