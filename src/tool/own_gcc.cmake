# Tells the drivers which GCC built the plugin and the modules.
execute_process(COMMAND ${CMAKE_C_COMPILER} -dumpmachine OUTPUT_VARIABLE gcc_machine OUTPUT_STRIP_TRAILING_WHITESPACE)
execute_process(COMMAND ${CMAKE_COMMAND} -E env LC_ALL=C ${CMAKE_C_COMPILER} -v ERROR_VARIABLE description)
string(REGEX MATCH "\nConfigured with: ([^\n]*).*\ngcc version ([^\n]*)" _ "${description}")
set(gcc_version "${CMAKE_MATCH_2}")
string(REGEX REPLACE "[\"\\\\]" "\\\\\\0" gcc_options "${CMAKE_MATCH_1}")
# The name that tells this GCC's programs from a system's other ones. conda's carry no release.
set(gcc_name "%s-${gcc_release}")
if(gcc_machine MATCHES conda)
  set(gcc_name "${gcc_machine}-%s")
endif()
file(STRINGS ${PROJECT_SOURCE_DIR}/src/plugin/gcc/versions.h supported REGEX "^#define [A-Z_]+_GCC ")
list(JOIN supported "\n" supported)
file(CONFIGURE OUTPUT own_gcc.h @ONLY CONTENT [[
@supported@
#define GCC_NAME "@gcc_name@"
#define GCC_RELEASE @gcc_release@
#define GCC_MACHINE "@gcc_machine@"
#define GCC_IDENTITY "@gcc_version@\n@gcc_options@"
#define INSTALL_PREFIX "@CMAKE_INSTALL_PREFIX@"
]])
target_include_directories(gpuld_tool SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
