add_executable(warpline_figures EXCLUDE_FROM_ALL Figures.cpp)
target_link_libraries(warpline_figures PRIVATE warpline_io)
if(platform STREQUAL "web")
    # It runs under Node.js, on the machine's own files. -O1 only spares the link its slow last pass.
    target_link_options(warpline_figures PRIVATE -O1 -sNODERAWFS -sEXIT_RUNTIME -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=5MB
        -sWASM_BIGINT -Wno-pthreads-mem-growth)
endif()
