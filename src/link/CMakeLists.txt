add_library(gpuld_link STATIC
  assertion.c cache.c checked_compile.c checked_image.c compile.c constants.c cuda_object.c image.c library.c linker.c
  live.c managed.c merge.c module_code.c parameters.c plan.c pointers.c prototype.c ptx_object.c rename.c resolve.c
  stack.c state.c)
target_link_libraries(gpuld_link PUBLIC gpuld_device gpuld_format)
