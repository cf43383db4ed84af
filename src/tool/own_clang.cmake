# Tells the drivers which clang built the device library's bitcode. With none, they build it at first use.
set(names clang)
foreach(release RANGE 14 30)
  list(INSERT names 1 clang-${release})
endforeach()
find_program(GPULD_CLANG NAMES ${names})
set(clang_path "")
set(clang_size 0)
set(clang_release 0)
set(clang_identity "")
if(GPULD_CLANG)
  execute_process(COMMAND ${GPULD_CLANG} --version OUTPUT_VARIABLE description)
  string(REGEX MATCH "^[^\n\"]*clang version ([0-9]+)[^\n\"]*" clang_identity "${description}")
  if(NOT clang_identity OR CMAKE_MATCH_1 LESS 14)
    message(FATAL_ERROR "${GPULD_CLANG} is not clang 14 or later. Install that, or name it with -DGPULD_CLANG=PATH.")
  endif()
  set(clang_release ${CMAKE_MATCH_1})
  file(REAL_PATH ${GPULD_CLANG} clang_path)
  file(SIZE ${clang_path} clang_size)
endif()
file(CONFIGURE OUTPUT own_clang.h @ONLY CONTENT [[
#define CLANG_PATH "@clang_path@"
#define CLANG_SIZE @clang_size@
#define CLANG_RELEASE @clang_release@
#define CLANG_IDENTITY "@clang_identity@"
]])
