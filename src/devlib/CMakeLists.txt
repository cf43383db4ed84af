# Bitcode for the clang that the build found. Under any other, the drivers run this same command into the cache.
if(NOT GPULD_CLANG)
  return()
endif()
set(bitcode ${PROJECT_BINARY_DIR}/lib/gpuld/devlib.bc)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc *.h *.def *.flags)
file(GLOB formats ${PROJECT_SOURCE_DIR}/src/format/*.h)
add_custom_command(
  OUTPUT ${bitcode}
  COMMAND ${GPULD_CLANG} -cc1 @devlib/nvptx.flags -Wall -Wextra $<$<BOOL:${GPULD_WERROR}>:-Werror> -I . -o ${bitcode}
          devlib/library.cc
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/src
  DEPENDS ${sources} ${formats}
  COMMAND_EXPAND_LISTS)

# The same for the `checked` device. Any clang's code can use it. Without it, the runtime compiles it into the cache.
set(checked ${PROJECT_BINARY_DIR}/lib/gpuld/checked.o)
add_custom_command(
  OUTPUT ${checked}
  COMMAND ${GPULD_CLANG} -cc1 @devlib/checked.flags @devlib/checked_library.flags -Wall -Wextra
          $<$<BOOL:${GPULD_WERROR}>:-Werror> -I . -o ${checked} devlib/library.cc
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/src
  DEPENDS ${sources} ${formats}
  COMMAND_EXPAND_LISTS)
add_custom_target(gpuld_device_library ALL DEPENDS ${bitcode} ${checked})
install(FILES ${bitcode} ${checked} DESTINATION lib/gpuld)
