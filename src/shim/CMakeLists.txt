# Each file is a member of its own, so a user's library takes only those that it calls.
add_library(gpuld_shim STATIC atomic.c fortran_io.c library.c openacc.c openmp.c updates.c)
# These stand apart, because they go wherever the user has put cudart on the command line.
add_library(gpuld_cudart STATIC cudart_kernels.c cudart_registration.c cudart_variables.c)
# This joins an object when it is compiled.
add_library(gpuld_swap STATIC fortran_swap.c)

foreach(shim gpuld_shim gpuld_cudart gpuld_swap)
  set_target_properties(${shim} PROPERTIES
    C_VISIBILITY_PRESET hidden ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gpuld)
  # This code becomes part of users' libraries, which have no sanitizer's runtime.
  target_compile_options(${shim} PRIVATE -fno-sanitize=all -fno-lto -ffunction-sections)
  install(TARGETS ${shim} ARCHIVE DESTINATION lib/gpuld)
endforeach()
