add_library(gpuld_link STATIC
  cache.c compile.c image.c library.c linker.c merge.c plan.c prototype.c ptx_object.c resolve.c)
target_link_libraries(gpuld_link PUBLIC gpuld_device gpuld_format)
