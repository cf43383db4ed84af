add_executable(gpuld
  arguments.c binary.c cache.c check_architecture.c check_cuda.c check_gpuld.c check_loading.c check_regions.c
  check_runtime_calls.c device_units.c doctor.c files.c findings.c gcc_image.c gpu.c info.c inputs.c ldd.c listing.c
  main.c model.c output.c resolver.c running.c runtimes.c search.c)
target_link_libraries(gpuld PRIVATE gpuld_driver gpuld_host_format gpuld_link)
install(TARGETS gpuld RUNTIME DESTINATION bin)

configure_file(gpuld.1.in ${PROJECT_BINARY_DIR}/share/man/man1/gpuld.1 @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/share/man/man1/gpuld.1 DESTINATION share/man/man1)
