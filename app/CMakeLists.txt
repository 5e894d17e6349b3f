add_executable(warpline main.cpp CommandLine.cpp Console.cpp DeviceCommands.cpp ExperimentCommands.cpp
    FileCommands.cpp LessonCommands.cpp NsightCommands.cpp Outputs.cpp Scripts.cpp)
target_link_libraries(warpline PRIVATE warpline_engine CLI11::CLI11 nlohmann_json::nlohmann_json)
set_source_files_properties(CommandLine.cpp PROPERTIES COMPILE_DEFINITIONS "WARPLINE_VERSION=\"${PROJECT_VERSION}\"")

if(WARPLINE_GUI)
    target_sources(warpline PRIVATE Gui.cpp)
    target_link_libraries(warpline PRIVATE warpline_ui)
else()
    target_sources(warpline PRIVATE NoGui.cpp)
endif()
