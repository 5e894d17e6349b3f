find_package(GTest REQUIRED)
find_package(benchmark REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

add_library(warpline_test_support STATIC support/Experiments.cpp support/KernelTimes.cpp
    support/RandomScripts.cpp
    support/SshServer.cpp support/Tables.cpp support/TraceFiles.cpp)
warpline_unite_folders(warpline_test_support)
target_link_libraries(warpline_test_support PUBLIC warpline_native ${sqliteTarget})
target_compile_definitions(warpline_test_support PUBLIC
    WARPLINE_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data" WARPLINE_GUI=$<BOOL:${WARPLINE_GUI}>)

add_executable(warpline_pretend_worker support/PretendWorker.cpp)
target_link_libraries(warpline_pretend_worker PRIVATE warpline_test_support)

# Builds every source file in one folder as one test program.
function(warpline_tests folder)
    set(target warpline_${folder}_tests)
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.cu)
    add_executable(${target} ${sources})
    warpline_unite_folders(${target})
    target_link_libraries(${target} PRIVATE warpline_test_support GTest::gmock ${ARGN})
    # Optimizing the tests themselves would take longer than running them.
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
    # Some tests start the program, which they find beside themselves.
    add_dependencies(${target} warpline warpline_pretend_worker)
    if(folder MATCHES "^(gpu|measured)$" AND EXISTS /dev/nvidiactl)
        set(properties RESOURCE_LOCK gpu)
    endif()
    set(timeout 300)
    if(WARPLINE_SANITIZERS)
        set(timeout 3600)
        # Qt is not built with ThreadSanitizer, which would see its allocations but not its locks.
        list(APPEND properties ENVIRONMENT TSAN_OPTIONS=ignore_noninstrumented_modules=1)
    endif()
    gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
        PROPERTIES TIMEOUT ${timeout} LABELS ${folder} ${properties})
endfunction()

warpline_tests(engine GTest::gtest_main rapidcheck nlohmann_json::nlohmann_json)
warpline_tests(experiments GTest::gtest_main nlohmann_json::nlohmann_json)
warpline_tests(ptx GTest::gtest_main)
warpline_tests(instructions GTest::gtest_main)
warpline_tests(sources GTest::gtest_main nlohmann_json::nlohmann_json)
warpline_tests(measured GTest::gtest_main)
warpline_tests(grading GTest::gtest_main nlohmann_json::nlohmann_json ${LIBZIP_LIBRARY})
warpline_tests(recorder GTest::gtest_main)
warpline_tests(estimate GTest::gtest_main)
warpline_tests(traces GTest::gtest_main nlohmann_json::nlohmann_json)
warpline_tests(lessons GTest::gtest_main nlohmann_json::nlohmann_json)
warpline_tests(whatif GTest::gtest_main nlohmann_json::nlohmann_json)
warpline_tests(findings GTest::gtest_main nlohmann_json::nlohmann_json)
warpline_tests(causes GTest::gtest_main nlohmann_json::nlohmann_json)
if(WARPLINE_GUI)
    find_package(Qt6 REQUIRED COMPONENTS Widgets Test)
    add_library(warpline_window_fixture OBJECT window/fixture/WindowTest.cpp window/fixture/main.cpp)
    warpline_unite_folders(warpline_window_fixture)
    target_link_libraries(warpline_window_fixture PUBLIC warpline_test_support warpline_ui Qt6::Test GTest::gmock)
    target_compile_options(warpline_window_fixture PRIVATE -O0)
    warpline_tests(window warpline_window_fixture)
    warpline_tests(shape warpline_window_fixture)
    warpline_tests(inside warpline_window_fixture)
    warpline_tests(source_window warpline_window_fixture)
    warpline_tests(timeline warpline_window_fixture)
endif()
if(WARPLINE_CUDA)
    warpline_tests(gpu GTest::gtest_main CUDA::cudart_static)
    add_executable(warpline_record_instructions EXCLUDE_FROM_ALL
        instructions/record/Record.cpp instructions/Inputs.cpp instructions/Probes.cpp)
    target_link_libraries(warpline_record_instructions PRIVATE warpline_compute CUDA::cuda_driver)
endif()
add_subdirectory(benchmarks)

add_test(NAME Build.CoversEachGpuOfTheMachine COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/CheckArchitectures.cmake)

set(checkIncludes -P ${CMAKE_CURRENT_SOURCE_DIR}/CheckIncludes.cmake)
add_test(NAME Layers.EveryIncludeGoesTheRightWay COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} ${checkIncludes})
set(wrongTree ${CMAKE_CURRENT_BINARY_DIR}/wrong-includes)
file(WRITE ${wrongTree}/engine/program/A.h "#include \"engine/run/Run.h\"\n")
file(WRITE ${wrongTree}/ui/B.h "#include \"engine/process/Nsys.h\"\n")
add_test(NAME Layers.AWrongIncludeIsNamed COMMAND ${CMAKE_COMMAND} -DROOT=${wrongTree} ${checkIncludes})
set_tests_properties(Layers.AWrongIncludeIsNamed PROPERTIES
    PASS_REGULAR_EXPRESSION "engine/program/A.h may not have.*ui/B.h may not have")
