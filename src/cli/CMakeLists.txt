file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(gpuld ${sources})
target_link_libraries(gpuld PRIVATE gpuld_driver gpuld_host_format gpuld_link)
install(TARGETS gpuld RUNTIME DESTINATION bin)

configure_file(gpuld.1.in ${PROJECT_BINARY_DIR}/share/man/man1/gpuld.1 @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/share/man/man1/gpuld.1 DESTINATION share/man/man1)
