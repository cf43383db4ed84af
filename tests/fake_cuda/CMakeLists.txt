add_library(fake_cuda SHARED calls.c code.c compiler.c contexts.c graphs.c link.c memory.c streams.c)
set_target_properties(fake_cuda PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/fake_cuda)
add_custom_command(TARGET fake_cuda POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E create_symlink libcuda.so.1 $<TARGET_FILE_DIR:fake_cuda>/libnvidia-ptxjitcompiler.so.1)
target_link_libraries(fake_cuda PRIVATE gpuld_device gpuld_format)
target_link_options(fake_cuda PRIVATE
  LINKER:--no-undefined LINKER:-z,nodelete LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
