configure_file(gpuld.h ${PROJECT_BINARY_DIR}/include/gpuld.h COPYONLY)
configure_file(openacc.h ${PROJECT_BINARY_DIR}/include/openacc.h COPYONLY)
install(FILES gpuld.h openacc.h DESTINATION include)
