add_executable(warpline Main.cpp Inspect.cpp)
warpline_unite_folders(warpline)
target_link_libraries(warpline PRIVATE warpline_ui embind)

set(fonts /usr/share/fonts/truetype/dejavu)
qt_add_resources(warpline fonts PREFIX /fonts BASE ${fonts} FILES ${fonts}/DejaVuSans-Bold.ttf)

target_link_options(warpline PRIVATE
    # page/start.js calls this function. It uses FS and callMain, and Qt uses the rest.
    -sMODULARIZE -sEXPORT_NAME=warpline_entry -sENVIRONMENT=web,worker
    -sEXPORTED_RUNTIME_METHODS=FS,callMain,UTF16ToString,stringToUTF16,JSEvents,specialHTMLTargets
    # More threads start when they are needed.
    -sPTHREAD_POOL_SIZE=2
    -sINITIAL_MEMORY=96MB -sMAXIMUM_MEMORY=2GB -Wno-pthreads-mem-growth)
