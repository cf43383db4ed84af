# What other build systems use to find gpuld. Every path in these files is relative, so the prefix can be moved.
include(CMakePackageConfigHelpers)

set(package lib/cmake/gpuld)
set(built ${PROJECT_BINARY_DIR}/${package})
configure_file(gpuldConfig.cmake ${built}/gpuldConfig.cmake COPYONLY)
configure_file(launch ${built}/launch COPYONLY)
write_basic_package_version_file(${built}/gpuldConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES gpuldConfig.cmake ${built}/gpuldConfigVersion.cmake DESTINATION ${package})
install(PROGRAMS launch DESTINATION ${package})
if(SKBUILD)
  foreach(name gpuldConfig.cmake gpuldConfigVersion.cmake)
    configure_file(in_environment.cmake ${name} @ONLY)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name} DESTINATION ${SKBUILD_DATA_DIR}/share/cmake/gpuld)
  endforeach()
endif()

configure_file(gpuld.pc.in ${PROJECT_BINARY_DIR}/lib/pkgconfig/gpuld.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/lib/pkgconfig/gpuld.pc DESTINATION lib/pkgconfig)

include(sources.cmake)
