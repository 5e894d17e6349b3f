find_package(benchmark REQUIRED)
add_executable(warpline_benchmarks ImportBenchmarks.cpp KernelTimesBenchmark.cpp PtxBenchmarks.cpp
    RemoteBenchmark.cpp SimulatorBenchmarks.cpp SourceBenchmark.cpp WhatIfBenchmarks.cpp GradingBenchmark.cpp)
add_dependencies(warpline_benchmarks warpline)
target_link_libraries(warpline_benchmarks PRIVATE warpline_test_support benchmark::benchmark_main)

if(WARPLINE_GUI)
    target_sources(warpline_benchmarks PRIVATE WindowBenchmarks.cpp)
    target_link_libraries(warpline_benchmarks PRIVATE warpline_ui)
endif()
if(WARPLINE_CUDA)
    add_executable(warpline_plain_loop PlainLoop.cu)
    target_sources(warpline_benchmarks PRIVATE GpuBenchmarks.cpp AccuracyBenchmark.cpp LabBenchmark.cpp
        OccupancyBenchmark.cpp TeachingBenchmarks.cpp)
    target_link_libraries(warpline_benchmarks PRIVATE CUDA::cudart_static)
    add_dependencies(warpline_benchmarks warpline_plain_loop)
endif()
warpline_unite_folders(warpline_benchmarks)
