set(headers ${PROJECT_BINARY_DIR}/include)
configure_file(gpuld.h ${headers}/gpuld.h COPYONLY)
configure_file(openacc.h ${headers}/openacc.h COPYONLY)
include(openacc_lib.cmake)

# A module file can be read only by the gfortran that wrote it, so this is the twin of the C compiler.
get_filename_component(compiler_folder ${CMAKE_C_COMPILER} DIRECTORY)
string(REGEX MATCH "^[0-9]+" gcc_major "${CMAKE_C_COMPILER_VERSION}")
find_program(GPULD_GFORTRAN NAMES gfortran-${gcc_major} gfortran HINTS ${compiler_folder})
if(NOT GPULD_GFORTRAN)
  message(FATAL_ERROR "gfortran is missing: install gfortran-${gcc_major}")
endif()

# gfortran leaves an unchanged module file alone, which would make it out of date for ever.
add_custom_command(
  OUTPUT ${headers}/openacc.mod
  COMMAND ${GPULD_GFORTRAN} -fopenacc -fsyntax-only -I ${headers} -J ${headers} ${CMAKE_CURRENT_SOURCE_DIR}/openacc.f90
  COMMAND ${CMAKE_COMMAND} -E touch ${headers}/openacc.mod
  DEPENDS openacc.f90 ${headers}/openacc_lib.h)
add_custom_target(gpuld_fortran_module ALL DEPENDS ${headers}/openacc.mod)

install(FILES gpuld.h openacc.h ${headers}/openacc_lib.h ${headers}/openacc.mod DESTINATION include)
