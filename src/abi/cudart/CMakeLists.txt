add_library(gpuld_abi_cudart OBJECT caller.c kernels.c launchers.c variables.c)
