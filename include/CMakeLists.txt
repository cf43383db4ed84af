foreach(header acc_prof.h gpuld.h gpuld_python.hpp openacc.h)
  configure_file(${header} ${PROJECT_BINARY_DIR}/include/${header} COPYONLY)
  install(FILES ${header} DESTINATION include)
endforeach()
