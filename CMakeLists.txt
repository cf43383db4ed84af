cmake_minimum_required(VERSION 3.20)
project(gpuld VERSION 0.2.0 LANGUAGES C CXX)

file(READ src/plugin/gcc/versions.h versions)
string(REGEX MATCH "define OLDEST_GCC ([0-9]+)\n#define NEWEST_GCC ([0-9]+)" _ "${versions}")
set(oldest ${CMAKE_MATCH_1})
set(newest ${CMAKE_MATCH_2})
string(REGEX MATCH "^[0-9]+" gcc_release "${CMAKE_C_COMPILER_VERSION}")
if(NOT CMAKE_C_COMPILER_ID STREQUAL GNU OR gcc_release LESS oldest OR gcc_release GREATER newest)
  message(FATAL_ERROR "${CMAKE_C_COMPILER} is ${CMAKE_C_COMPILER_ID} ${gcc_release}, and gpuld needs GCC ${oldest} to "
                      "${newest}. Name one with CC and CXX in a new build folder, or use environment.yml with conda.")
endif()

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(GPULD_WERROR "Treat compiler warnings as errors" OFF)
option(GPULD_TESTS "Build the unit tests and the fake CUDA driver" OFF)
set(GPULD_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The build tree is laid out like an install prefix, so the drivers run from either.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_definitions($<$<COMPILE_LANGUAGE:C>:_GNU_SOURCE> GPULD_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra "$<$<COMPILE_LANGUAGE:C>:-Wshadow;-Wstrict-prototypes;-Wmissing-prototypes>")
if(GPULD_WERROR)
  add_compile_options(-Werror)
endif()
if(GPULD_SANITIZE)
  add_compile_options(-fsanitize=${GPULD_SANITIZE} -fno-sanitize-recover=all -g)
  add_link_options(-fsanitize=${GPULD_SANITIZE})
endif()
# A compiler outside /usr, as conda's is, has its own libraries beside it and cannot use the system's.
get_filename_component(compiler_prefix ${CMAKE_C_COMPILER}/../.. ABSOLUTE)
list(APPEND CMAKE_PREFIX_PATH ${compiler_prefix})
# A wheel must not lead back to the environment that built it, which conda's GCC puts in every RPATH.
if(SKBUILD AND EXISTS ${compiler_prefix}/conda-meta)
  execute_process(COMMAND ${CMAKE_C_COMPILER} -dumpspecs OUTPUT_FILE ${PROJECT_BINARY_DIR}/plain.specs)
  add_link_options(-specs=${PROJECT_BINARY_DIR}/plain.specs -static-libstdc++ -static-libgcc LINKER:--exclude-libs,libstdc++.a)
endif()

include_directories(src include ${PROJECT_BINARY_DIR}/generated)

foreach(folder base format device trace link map runtime abi shim tool driver plugin devlib cli fortran)
  add_subdirectory(src/${folder})
endforeach()
add_subdirectory(include)
add_subdirectory(cmake)
add_subdirectory(python)

if(GPULD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
