# A project of its own, because libFuzzer needs clang. test_fuzz.py builds and runs it.
cmake_minimum_required(VERSION 3.20)
project(gpuld_fuzz LANGUAGES C)

set(CMAKE_C_STANDARD 11)
get_filename_component(src ../../src ABSOLUTE)
include_directories(${src})
add_compile_definitions(_GNU_SOURCE GPULD_VERSION="0")
add_compile_options(-gline-tables-only -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
add_link_options(-fsanitize=fuzzer,address,undefined)

foreach(folder base format device link)
  add_subdirectory(${src}/${folder} ${folder} EXCLUDE_FROM_ALL)
endforeach()

file(GLOB prepass CONFIGURE_DEPENDS ${src}/driver/prepass/*.c)
list(FILTER prepass EXCLUDE REGEX "/prepass[^/]*$")

add_executable(fuzz
  fuzz.c elf.c fatbin.c linking.c manifest.c prepass.c ptx.c ${prepass} ${src}/tool/pool.c)
target_link_libraries(fuzz PRIVATE gpuld_link gpuld_host_format)
