# The sources from which the drivers build the plugin and the Fortran modules for another GCC, and the device library
# for another clang. Printed code includes the prelude from here.
set(kept share/gpuld/src)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${kept})

function(keep_sources folder name)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/${kept}/${name} SYMBOLIC)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/${folder}/ DESTINATION ${kept}/${name} FILES_MATCHING ${ARGN})
endfunction()

keep_sources(src/plugin plugin PATTERN *.cc PATTERN *.h PATTERN *.def)
keep_sources(src/format format PATTERN *.h PATTERN *.def)
keep_sources(src/devlib devlib PATTERN *.cc PATTERN *.h PATTERN *.def PATTERN *.flags)
keep_sources(src/fortran modules PATTERN *.f90)

get_target_property(sources gpuld_plugin SOURCES)
set(listed "")
foreach(source ${sources})
  get_filename_component(source ${source} ABSOLUTE BASE_DIR ${PROJECT_SOURCE_DIR}/src/plugin)
  file(RELATIVE_PATH source ${PROJECT_SOURCE_DIR}/src ${source})
  list(APPEND listed ${source})
endforeach()
list(JOIN listed " " listed)
file(WRITE ${PROJECT_BINARY_DIR}/${kept}/plugin.list "${listed}")
install(FILES ${PROJECT_BINARY_DIR}/${kept}/plugin.list DESTINATION ${kept})
