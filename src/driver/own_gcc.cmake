# Tells the drivers which GCC built the plugin and the modules, and gives them the sources to build both for another.
string(REGEX MATCH "^[0-9]+" gcc_release "${CMAKE_C_COMPILER_VERSION}")
execute_process(COMMAND ${CMAKE_C_COMPILER} -dumpmachine OUTPUT_VARIABLE gcc_machine OUTPUT_STRIP_TRAILING_WHITESPACE)
execute_process(COMMAND ${CMAKE_COMMAND} -E env LC_ALL=C ${CMAKE_C_COMPILER} -v ERROR_VARIABLE description)
string(REGEX MATCH "\nConfigured with: ([^\n]*).*\ngcc version ([^\n]*)" _ "${description}")
set(gcc_version "${CMAKE_MATCH_2}")
string(REGEX REPLACE "[\"\\\\]" "\\\\\\0" gcc_options "${CMAKE_MATCH_1}")
file(CONFIGURE OUTPUT own_gcc.h @ONLY CONTENT [[
#define GCC_RELEASE @gcc_release@
#define GCC_MACHINE "@gcc_machine@"
#define GCC_IDENTITY "@gcc_version@\n@gcc_options@"
#define INSTALL_PREFIX "@CMAKE_INSTALL_PREFIX@"
]])
target_include_directories(gpuld_driver SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

function(keep_sources folder name)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/gpuld/src)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/share/gpuld/src/${name} SYMBOLIC)
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/${folder}/ DESTINATION share/gpuld/src/${name} FILES_MATCHING ${ARGN})
endfunction()

keep_sources(src/plugin plugin PATTERN *.cc PATTERN *.h)
keep_sources(src/format format PATTERN *.h)
keep_sources(include modules PATTERN *.f90)
