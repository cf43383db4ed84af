add_library(gpuld_trace STATIC callbacks.c nvtx.c profile.c timing.c trace.c)
target_link_libraries(gpuld_trace PUBLIC gpuld_device)
