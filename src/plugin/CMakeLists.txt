# The plugin is tied to the exact GCC that it is built against, which is the one that the drivers run.
execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=plugin
                OUTPUT_VARIABLE gcc_plugin_folder OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT EXISTS "${gcc_plugin_folder}/include/gcc-plugin.h")
  message(FATAL_ERROR "${CMAKE_C_COMPILER} has no GCC plugin headers: install gcc-${gcc_release}-plugin-dev (apt), "
                      "or gcc-plugin-devel or gcc-toolset-${gcc_release}-gcc-plugin-devel (dnf)")
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_library(gpuld_plugin MODULE ${sources})
# Reading GCC's headers costs more than compiling any one of these files, so those of a folder are compiled together.
foreach(source ${sources})
  get_filename_component(folder ${source} DIRECTORY)
  get_filename_component(folder ${folder} NAME)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
endforeach()
set_target_properties(gpuld_plugin PROPERTIES
  UNITY_BUILD ON UNITY_BUILD_MODE GROUP
  OUTPUT_NAME gpuld PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gpuld
  CXX_STANDARD 14 CXX_VISIBILITY_PRESET hidden)
target_include_directories(gpuld_plugin SYSTEM PRIVATE ${gcc_plugin_folder}/include)
# GCC is built with neither type information nor a sanitizer's runtime.
target_compile_options(gpuld_plugin PRIVATE $<$<CONFIG:Release>:-O1> -fno-rtti -fno-exceptions -fno-sanitize=all)
target_link_options(gpuld_plugin PRIVATE -fno-sanitize=all)
install(TARGETS gpuld_plugin LIBRARY DESTINATION lib/gpuld)
