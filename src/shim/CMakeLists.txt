# Each file is a member of its own, so a user's library takes only those that it calls.
add_library(gpuld_shim STATIC atomic.c cudart_kernels.c cudart_registration.c cudart_variables.c library.c openacc.c reduce.c)
set_target_properties(gpuld_shim PROPERTIES
  C_VISIBILITY_PRESET hidden ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gpuld)
# This code becomes part of users' libraries, which have no sanitizer's runtime.
target_compile_options(gpuld_shim PRIVATE -fno-sanitize=all -fno-lto -ffunction-sections)
install(TARGETS gpuld_shim ARCHIVE DESTINATION lib/gpuld)
