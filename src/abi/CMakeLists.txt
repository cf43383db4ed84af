add_subdirectory(cudart)
add_subdirectory(api)
add_subdirectory(openacc)
add_subdirectory(openmp)

add_library(gpuld_runtime_library SHARED)
target_link_libraries(gpuld_runtime_library PRIVATE gpuld_abi_api gpuld_abi_cudart gpuld_abi_openacc gpuld_abi_openmp
  gpuld_runtime)
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(gpuld_runtime_library PROPERTIES OUTPUT_NAME gpuld SOVERSION 0 LINK_DEPENDS ${exports})
# A launch passes through a hundred small functions of these, and is a fifth faster with both. GCC's generic tuning
# clears a structure with `rep stos`, which is slow to start.
foreach(target gpuld_map gpuld_runtime gpuld_abi_openacc gpuld_abi_openmp gpuld_runtime_library)
  set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION_RELEASE ON)
  target_compile_options(${target} PRIVATE -mtune=skylake)
endforeach()
# It holds a process's present tables and thread destructors, so it stays when its last user is unloaded.
target_link_options(gpuld_runtime_library PRIVATE
  "LINKER:--version-script=${exports}" "LINKER:-z,nodelete" "LINKER:-z,now" "LINKER:-z,defs" "LINKER:-Bsymbolic")
install(TARGETS gpuld_runtime_library LIBRARY DESTINATION lib)
