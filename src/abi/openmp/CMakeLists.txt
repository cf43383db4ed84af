add_library(gpuld_abi_openmp OBJECT data.c deep.c devices.c memory.c target.c thread.c)
target_link_libraries(gpuld_abi_openmp PUBLIC gpuld_map)
