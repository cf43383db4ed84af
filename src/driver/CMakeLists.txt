add_library(gpuld_driver STATIC
  architecture.c compile.c cuda_toolkit.c device_code.c device_symbols.c flags.c glibc_names.c host_object.c
  library_record.c link.c link_inputs.c linker_flags.c markers.c options.c path.c pool.c process.c providers.c
  response_file.c rewrite.c rewrite_arithmetic.c rewrite_by_value.c rewrite_constants.c rewrite_float_parameters.c
  rewrite_gangs.c rewrite_helpers.c rewrite_math.c rewrite_matmul.c rewrite_stack_guard.c rewrite_support.c rewrite_target.c scratch.c
  support.c toolchain.c version_script.c)
target_link_libraries(gpuld_driver PUBLIC gpuld_format)

# The drivers run the GCC that the plugin is built against.
string(REGEX MATCH "^[0-9]+" gcc_release "${CMAKE_C_COMPILER_VERSION}")
execute_process(COMMAND ${CMAKE_C_COMPILER} -dumpmachine OUTPUT_VARIABLE gcc_machine OUTPUT_STRIP_TRAILING_WHITESPACE)
set_source_files_properties(toolchain.c PROPERTIES COMPILE_DEFINITIONS
  "GCC_RELEASE=\"${gcc_release}\";GCC_MACHINE=\"${gcc_machine}\";INSTALL_PREFIX=\"${CMAKE_INSTALL_PREFIX}\"")

function(add_driver name compiler)
  add_executable(${name} main.c)
  target_compile_definitions(${name} PRIVATE COMPILER=${compiler} DRIVER_NAME="${name}")
  target_link_libraries(${name} PRIVATE gpuld_driver)
  install(TARGETS ${name} RUNTIME DESTINATION bin)
endfunction()

add_driver(gpuld-cc TOOL_C)
add_driver(gpuld-c++ TOOL_CXX)
add_driver(gpuld-fortran TOOL_FORTRAN)
