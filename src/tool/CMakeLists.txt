add_library(gpuld_tool STATIC clang.c host_object.c packages.c path.c pool.c process.c response_file.c scratch.c toolchain.c)
target_link_libraries(gpuld_tool PUBLIC gpuld_format)
include(own_gcc.cmake)
include(own_clang.cmake)
