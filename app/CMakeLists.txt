add_library(warpline_commands OBJECT main.cpp CommandLine.cpp Console.cpp DeviceCommands.cpp ExperimentCommands.cpp
    FileCommands.cpp Inputs.cpp InstallCommand.cpp LessonCommands.cpp Manual.cpp NsightCommands.cpp
    OccupancyCommand.cpp Outputs.cpp SourceInputs.cpp WhatIfCommands.cpp GradingCommands.cpp Flags.cpp
    Subcommands.cpp)
warpline_unite_folders(warpline_commands)
warpline_precompile_headers(warpline_commands)
target_link_libraries(warpline_commands PUBLIC warpline_native PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)

if(WARPLINE_GUI)
    add_executable(warpline Gui.cpp)
    target_link_libraries(warpline PRIVATE warpline_commands warpline_ui)
else()
    add_executable(warpline NoGui.cpp)
    target_link_libraries(warpline PRIVATE warpline_commands)
endif()

if(platform STREQUAL "linux")
    include(Install.cmake)
endif()
if(WARPLINE_PACKAGES)
    include(Packages.cmake)
endif()
