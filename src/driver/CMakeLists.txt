file(GLOB sources CONFIGURE_DEPENDS */*.c)
add_library(gpuld_driver STATIC ${sources})
target_link_libraries(gpuld_driver PUBLIC gpuld_tool)

function(add_driver name compiler)
  add_executable(${name} main.c)
  target_compile_definitions(${name} PRIVATE COMPILER=${compiler} DRIVER_NAME="${name}")
  target_link_libraries(${name} PRIVATE gpuld_driver)
  install(TARGETS ${name} RUNTIME DESTINATION bin)
endfunction()

add_driver(gpuld-cc TOOL_C)
add_driver(gpuld-c++ TOOL_CXX)
add_driver(gpuld-fortran TOOL_FORTRAN)
