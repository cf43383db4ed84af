set(headers ${PROJECT_BINARY_DIR}/include)
include(cublas_lib.cmake)
include(openacc_lib.cmake)

# A module file can be read only by the gfortran that wrote it, so this is the twin of the C compiler.
get_filename_component(compiler_folder ${CMAKE_C_COMPILER} DIRECTORY)
string(REGEX MATCH "^[0-9]+" gcc_major "${CMAKE_C_COMPILER_VERSION}")
find_program(GPULD_GFORTRAN NAMES gfortran-${gcc_major} gfortran HINTS ${compiler_folder})
if(NOT GPULD_GFORTRAN)
  message(FATAL_ERROR "gfortran is missing: install gfortran-${gcc_major}")
endif()

# In the order that they need each other, which is also that of their names.
set(sources cublas_base.f90 cublas_handles.f90 cublas_legacy.f90 cublas_v2.f90 cudafor.f90 cusolverdn.f90 openacc.f90)
set(modules cublas_base.mod cublas_handles.mod cublas.mod cublas_v2.mod cudafor.mod cusolverdn.mod openacc.mod)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
list(TRANSFORM modules PREPEND ${headers}/)

# gfortran leaves an unchanged module file alone, which would make it out of date for ever.
add_custom_command(
  OUTPUT ${modules}
  COMMAND ${GPULD_GFORTRAN} -fopenacc -fsyntax-only -I ${headers} -J ${headers} ${sources}
  COMMAND ${CMAKE_COMMAND} -E touch ${modules}
  DEPENDS ${sources} ${headers}/cublas_lib.h ${headers}/openacc_lib.h)
add_custom_target(gpuld_fortran_module ALL DEPENDS ${modules})

install(FILES ${headers}/cublas_lib.h ${headers}/openacc_lib.h ${modules} DESTINATION include)
