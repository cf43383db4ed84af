add_library(gpuld_driver STATIC
  architecture.c compile.c cuda_toolkit.c device_code.c device_symbols.c flags.c glibc_names.c host_object.c
  library_record.c link.c link_inputs.c linker_flags.c markers.c options.c path.c pool.c process.c providers.c
  response_file.c rewrite.c rewrite_arithmetic.c rewrite_arguments.c rewrite_broadcasts.c
  rewrite_by_value.c rewrite_constants.c rewrite_float_parameters.c
  rewrite_gangs.c rewrite_helpers.c rewrite_low_latency.c rewrite_math.c rewrite_matmul.c rewrite_stack_guard.c rewrite_support.c rewrite_target.c scratch.c
  support.c gcc_parts.c toolchain.c version_script.c)
target_sources(gpuld_driver PRIVATE cuda_compile.c cuda_glue.c cuda_link.c cuda_lto.c cuda_objects.c cuda_stand_ins.c)
target_sources(gpuld_driver PRIVATE openmp_support.c rewrite_local_atomics.c rewrite_openmp.c)
target_sources(gpuld_driver PRIVATE
  module_names.c prepass/directive.c prepass/fortran_form.c prepass/lines.c prepass/prepass.c prepass/prepass_fortran.c
  prepass/scan_c.c prepass/scan_fortran.c prepass/scan_indentation.c prepass/translate.c prepass/translate_calls.c
  prepass/translate_data.c prepass/translate_update.c)
target_link_libraries(gpuld_driver PUBLIC gpuld_format)

include(own_gcc.cmake)

function(add_driver name compiler)
  add_executable(${name} main.c)
  target_compile_definitions(${name} PRIVATE COMPILER=${compiler} DRIVER_NAME="${name}")
  target_link_libraries(${name} PRIVATE gpuld_driver)
  install(TARGETS ${name} RUNTIME DESTINATION bin)
endfunction()

add_driver(gpuld-cc TOOL_C)
add_driver(gpuld-c++ TOOL_CXX)
add_driver(gpuld-fortran TOOL_FORTRAN)
