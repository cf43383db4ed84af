add_library(gpuld_link STATIC
  assertion.c cache.c checked_compile.c checked_image.c compile.c constants.c cuda_object.c image.c job.c library.c
  linker.c live.c managed.c merge.c module_code.c parameters.c part_compile.c part_text.c parts.c plan.c pointers.c
  prototype.c ptx_copy.c ptx_object.c reach.c rename.c resolve.c stack.c state.c)
target_link_libraries(gpuld_link PUBLIC gpuld_device gpuld_format)
