find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets PrintSupport Svg)

add_library(warpline_qcustomplot INTERFACE)
set(WARPLINE_QCUSTOMPLOT_SOURCE "" CACHE PATH "A folder with qcustomplot.cpp, where no package has QCustomPlot")
if(NOT WARPLINE_QCUSTOMPLOT_SOURCE)
    find_package(QCustomPlotQt6 QUIET)
endif()
if(WARPLINE_QCUSTOMPLOT_SOURCE)
    add_library(qcustomplot STATIC
        ${WARPLINE_QCUSTOMPLOT_SOURCE}/qcustomplot.cpp ${WARPLINE_QCUSTOMPLOT_SOURCE}/qcustomplot.h)
    set_target_properties(qcustomplot PROPERTIES AUTOMOC ON CXX_STANDARD 17 COMPILE_OPTIONS -w)
    target_include_directories(qcustomplot SYSTEM PUBLIC ${WARPLINE_QCUSTOMPLOT_SOURCE})
    target_link_libraries(qcustomplot PUBLIC Qt6::Widgets Qt6::PrintSupport)
    target_link_libraries(warpline_qcustomplot INTERFACE qcustomplot)
elseif(QCustomPlotQt6_FOUND)
    target_link_libraries(warpline_qcustomplot INTERFACE QCustomPlotQt6::QCustomPlotQt6)
else()
    find_library(QCUSTOMPLOT_LIBRARY NAMES qcustomplot-qt6 QCustomPlotQt6 REQUIRED)
    find_path(QCUSTOMPLOT_INCLUDE qcustomplot.h PATH_SUFFIXES qcustomplot-qt6 REQUIRED)
    target_include_directories(warpline_qcustomplot SYSTEM INTERFACE ${QCUSTOMPLOT_INCLUDE})
    target_link_libraries(warpline_qcustomplot INTERFACE ${QCUSTOMPLOT_LIBRARY} Qt6::PrintSupport)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.h)
add_library(warpline_ui STATIC ${sources})
set_target_properties(warpline_ui PROPERTIES AUTOMOC ON)
warpline_unite_folders(warpline_ui)
target_link_libraries(warpline_ui PUBLIC warpline_io Qt6::Widgets PRIVATE warpline_qcustomplot Qt6::Svg)
target_precompile_headers(warpline_ui PRIVATE <qcustomplot.h> <fmt/format.h>)

# Help shows the manual's own pages.
file(GLOB windowFiles CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md ${PROJECT_SOURCE_DIR}/resources/icons/*.png
    ${PROJECT_SOURCE_DIR}/resources/window.qss)
qt_add_resources(warpline_ui window_files BASE ${PROJECT_SOURCE_DIR} FILES ${windowFiles})
