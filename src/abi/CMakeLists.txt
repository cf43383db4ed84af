add_subdirectory(cudart)
add_subdirectory(api)
add_subdirectory(openacc)
add_subdirectory(openmp)

add_library(gpuld_runtime_library SHARED)
target_link_libraries(gpuld_runtime_library PRIVATE gpuld_abi_api gpuld_abi_cudart gpuld_abi_openacc gpuld_abi_openmp
  gpuld_runtime)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(gpuld_runtime_library PROPERTIES OUTPUT_NAME gpuld SOVERSION 0 LINK_DEPENDS ${exports})
# It holds a process's present tables and thread destructors, so it stays when its last user is unloaded.
target_link_options(gpuld_runtime_library PRIVATE
  "LINKER:--version-script=${exports}" "LINKER:-z,nodelete" "LINKER:-z,now" "LINKER:-z,defs" "LINKER:-Bsymbolic")
install(TARGETS gpuld_runtime_library LIBRARY DESTINATION lib)
