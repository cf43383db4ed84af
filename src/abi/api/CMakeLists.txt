add_library(gpuld_abi_api OBJECT data.c devices.c errors.c guard.c sharing.c table.c)
target_link_libraries(gpuld_abi_api PUBLIC gpuld_map)
