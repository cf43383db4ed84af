# A second libgpuld.so.0, of the same objects, whose calls into libc can be made to fail.
add_library(injected_runtime SHARED wraps.c)
get_target_property(parts gpuld_runtime_library LINK_LIBRARIES)
get_target_property(options gpuld_runtime_library LINK_OPTIONS)
set(wrapped asprintf calloc free malloc posix_memalign reallocarray strdup strndup tsearch vasprintf
  dl_iterate_phdr flock fstatat mkdir mkostemp open opendir read rename stat write)
list(TRANSFORM wrapped PREPEND LINKER:--wrap=)
target_link_libraries(injected_runtime PRIVATE ${parts})
target_link_options(injected_runtime PRIVATE ${options} ${wrapped})

add_executable(sweep sweep.c)
target_link_libraries(sweep PRIVATE injected_runtime ${CMAKE_DL_LIBS} pthread)
add_dependencies(sweep fake_cuda)
set_target_properties(injected_runtime PROPERTIES OUTPUT_NAME gpuld SOVERSION 0
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set_target_properties(sweep PROPERTIES ENABLE_EXPORTS ON RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
