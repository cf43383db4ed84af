set(headers ${PROJECT_BINARY_DIR}/include)
include(libraries.cmake)
include(curand_device_lib.cmake)
include(openacc_lib.cmake)

# A module file can be read only by the gfortran that wrote it, so this is the twin of the C compiler.
get_filename_component(compiler_folder ${CMAKE_C_COMPILER} DIRECTORY)
find_program(GPULD_GFORTRAN NAMES gfortran-${gcc_release} gfortran HINTS ${compiler_folder})
if(NOT GPULD_GFORTRAN)
  message(FATAL_ERROR "gfortran is missing: install gfortran-${gcc_release} (apt), gcc-gfortran or "
                      "gcc-toolset-${gcc_release}-gcc-gfortran (dnf), or gfortran (conda)")
endif()

set(sources curand_device.f90 libraries.f90 nvtx.f90 openacc.f90)
set(modules cublas cublas_base cublas_handles cublas_v2 cuda_base cudafor cufft curand curand_device cusolverdn
  cusparse nvtx openacc openacc_curand)
list(TRANSFORM modules APPEND .mod)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
list(TRANSFORM modules PREPEND ${headers}/)

# gfortran leaves an unchanged module file alone, which would make it out of date for ever.
add_custom_command(
  OUTPUT ${modules}
  COMMAND ${GPULD_GFORTRAN} -fopenacc -fsyntax-only -I ${headers} -J ${headers} ${sources}
  COMMAND ${CMAKE_COMMAND} -E touch ${modules}
  DEPENDS ${sources} ${module_headers} ${headers}/openacc_lib.h)
add_custom_target(gpuld_fortran_module ALL DEPENDS ${modules})

install(FILES ${module_headers} ${headers}/openacc_lib.h ${modules} DESTINATION include)

function(add_archive name)
  add_library(${name} STATIC ${ARGN})
  target_include_directories(${name} SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  # This code becomes part of users' libraries, which have no sanitizer's runtime.
  target_compile_options(${name} PRIVATE -Os -fno-sanitize=all -fno-lto -ffunction-sections)
  set_target_properties(${name} PROPERTIES
    C_VISIBILITY_PRESET hidden ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/gpuld)
  install(TARGETS ${name} ARCHIVE DESTINATION lib/gpuld)
endfunction()

file(GLOB calls CONFIGURE_DEPENDS calls/*.c)
add_archive(gpuld_modules ${calls})
# Each routine is a member of its own, so that the host's BLAS need have only those that a program calls.
add_archive(gpuld_blas ${blas_sources})
add_archive(gpuld_no_blas ${blas_sources})
target_compile_definitions(gpuld_blas PRIVATE PART_BLAS)
target_compile_definitions(gpuld_no_blas PRIVATE PART_NO_BLAS)
