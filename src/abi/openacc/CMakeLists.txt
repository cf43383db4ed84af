add_library(gpuld_abi_openacc OBJECT
  caller.c compute.c data.c deep.c devices.c directives.c scopes.c fortran.c fortran_data.c memory.c queues.c)
target_link_libraries(gpuld_abi_openacc PUBLIC gpuld_map)
