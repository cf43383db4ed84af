# In a wheel, the package's folder is the prefix, and scikit-build-core copies these files.
if(SKBUILD)
  return()
endif()

set(package share/gpuld/python/gpuld)
file(GLOB files CONFIGURE_DEPENDS gpuld/*.py gpuld/py.typed)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${package})
foreach(file ${files})
  get_filename_component(name ${file} NAME)
  file(CREATE_LINK ${file} ${PROJECT_BINARY_DIR}/${package}/${name} SYMBOLIC)
endforeach()
install(FILES ${files} DESTINATION ${package})
