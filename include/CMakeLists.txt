configure_file(openacc.h ${PROJECT_BINARY_DIR}/include/openacc.h COPYONLY)
install(FILES openacc.h DESTINATION include)
