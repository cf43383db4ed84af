# The plugin is tied to the exact GCC that it is built against, which is the one that the drivers run.
execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=plugin
                OUTPUT_VARIABLE gcc_plugin_folder OUTPUT_STRIP_TRAILING_WHITESPACE)
if(NOT EXISTS "${gcc_plugin_folder}/include/gcc-plugin.h")
  string(REGEX MATCH "^[0-9]+" gcc_major "${CMAKE_C_COMPILER_VERSION}")
  message(FATAL_ERROR "${CMAKE_C_COMPILER} has no GCC plugin headers. Install gcc-${gcc_major}-plugin-dev "
                      "(Debian, Ubuntu) or gcc-plugin-devel (Fedora).")
endif()

add_library(gpuld_plugin MODULE
  allocatables.cc arguments.cc callees.cc calls.cc declared.cc generic.cc hidden.cc kernel.cc locals.cc loops.cc members.cc notes.cc
  origins.cc plugin.cc records.cc reductions.cc sites.cc trips.cc unit.cc)
target_sources(gpuld_plugin PRIVATE openmp/atomics.cc openmp/clauses.cc openmp/flat.cc openmp/flavours.cc openmp/host_teams.cc
  openmp/nest.cc)
target_sources(gpuld_plugin PRIVATE
  arrays/privates.cc arrays/reductions.cc arrays/trees.cc arrays/uses.cc commons.cc hints.cc order.cc pragmas.cc)
target_sources(gpuld_plugin PRIVATE descriptors.cc openmp/additions.cc)
add_subdirectory(kernels)
set_target_properties(gpuld_plugin PROPERTIES
  OUTPUT_NAME gpuld PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gpuld
  CXX_STANDARD 14 CXX_VISIBILITY_PRESET hidden)
target_include_directories(gpuld_plugin SYSTEM PRIVATE ${gcc_plugin_folder}/include)
# GCC is built with neither type information nor a sanitizer's runtime.
target_compile_options(gpuld_plugin PRIVATE -fno-rtti -fno-exceptions -fno-sanitize=all)
target_link_options(gpuld_plugin PRIVATE -fno-sanitize=all)
install(TARGETS gpuld_plugin LIBRARY DESTINATION lib/gpuld)
