# find_package(gpuld) gives
#
#   gpuld_target(TARGET [OPENACC] [OPENMP] [FLAGS flag...] [WHEEL_DESTINATION folder])
#   gpuld::runtime    gpuld.h and libgpuld, for a host program that has no GPU code of its own
#
# The project keeps its own compilers. The target's compile and link commands go through gpuld's drivers, which run them.
if(CMAKE_VERSION VERSION_LESS 3.20)
  set(gpuld_FOUND FALSE)
  set(gpuld_NOT_FOUND_MESSAGE "gpuld needs CMake 3.20 or later")
  return()
endif()
cmake_policy(PUSH)
cmake_policy(VERSION 3.20)

get_filename_component(gpuld_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
if(NOT TARGET gpuld::runtime)
  add_library(gpuld::runtime SHARED IMPORTED)
  set_target_properties(gpuld::runtime PROPERTIES
    IMPORTED_LOCATION "${gpuld_PREFIX}/lib/libgpuld.so.0"
    IMPORTED_SONAME libgpuld.so.0
    INTERFACE_INCLUDE_DIRECTORIES "${gpuld_PREFIX}/include")
endif()

# The flags follow CMake's own. Tools that read compile_commands.json, and Ninja's scan of Fortran sources, see only
# the GCC flag that stands for each model.
function(_gpuld_compile target launch flags gcc_flags)
  foreach(language C CXX Fortran)
    if(CMAKE_${language}_COMPILER_LOADED AND NOT CMAKE_${language}_COMPILER_ID STREQUAL "GNU")
      message(FATAL_ERROR "gpuld_target(${target}): the ${language} compiler is ${CMAKE_${language}_COMPILER_ID}, "
                          "and gpuld needs GCC")
    endif()
    set_property(TARGET ${target} PROPERTY ${language}_COMPILER_LAUNCHER "${launch}" ${flags} --)
  endforeach()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C,CXX,Fortran>:${gcc_flags}>")
endfunction()

# The wheel depends on gpuld's, whose runtime is at gpuld/lib in the same site-packages.
function(_gpuld_install_in_wheel target destination)
  file(RELATIVE_PATH runtime "/site/${destination}" /site/gpuld/lib)
  set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${runtime}")
  install(TARGETS ${target} LIBRARY DESTINATION "${destination}" RUNTIME DESTINATION "${destination}")
endfunction()

function(gpuld_target target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "OPENACC;OPENMP" WHEEL_DESTINATION FLAGS)
  if(arg_UNPARSED_ARGUMENTS OR arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "gpuld_target(${target}): cannot use ${arg_UNPARSED_ARGUMENTS}${arg_KEYWORDS_MISSING_VALUES}. "
                        "It takes OPENACC, OPENMP, FLAGS flag... and WHEEL_DESTINATION folder")
  endif()
  if(NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
    message(FATAL_ERROR "gpuld_target(${target}) needs a Ninja or Makefile generator, not ${CMAKE_GENERATOR}")
  endif()
  set(launch "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/launch")
  get_filename_component(prefix "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../../.." ABSOLUTE)

  set(flags "")
  set(gcc_flags "")
  if(arg_OPENACC OR NOT arg_OPENMP)
    list(APPEND gcc_flags -fopenacc)
  endif()
  if(arg_OPENMP)
    list(APPEND flags -mp=gpu)
    list(APPEND gcc_flags -fopenmp)
  endif()
  list(APPEND flags ${arg_FLAGS})
  _gpuld_compile(${target} "${launch}" "${flags}" "${gcc_flags}")
  target_include_directories(${target} PRIVATE "${prefix}/include")
  # nvcc leaves device code relocatable, and gpuld links it at run time.
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CUDA_SEPARABLE_COMPILATION ON CUDA_RESOLVE_DEVICE_SYMBOLS OFF)
  # Otherwise a function's code changes with the constants of what it is linked with, and its address cannot be shared.
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:-Xptxas=--disable-optimizer-constants>")

  get_target_property(type ${target} TYPE)
  if(NOT type MATCHES "^(SHARED_LIBRARY|MODULE_LIBRARY|EXECUTABLE)$")
    return()
  endif()
  list(JOIN flags " " link_flags)
  set(environment "")
  if(DEFINED arg_WHEEL_DESTINATION)
    set(environment "env GPULD_RUNPATH= ")
    set_property(TARGET ${target} APPEND PROPERTY BUILD_RPATH "${prefix}/lib")
    _gpuld_install_in_wheel(${target} "${arg_WHEEL_DESTINATION}")
  endif()
  # Fortran and CUDA have no linker launcher before CMake 4.1.
  set_property(TARGET ${target} PROPERTY RULE_LAUNCH_LINK "${environment}\"${launch}\" ${link_flags} --")
endfunction()

cmake_policy(POP)
