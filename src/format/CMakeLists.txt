# Static, so that the runtime needs only libc.
find_library(ZSTD_ARCHIVE libzstd.a)
find_library(LZ4_ARCHIVE liblz4.a)
if(NOT ZSTD_ARCHIVE OR NOT LZ4_ARCHIVE)
  message(FATAL_ERROR "libzstd.a or liblz4.a is missing: install libzstd-dev and liblz4-dev (apt), "
                      "libzstd-static and lz4-static (dnf), or zstd-static, lz4-c and lz4-c-static (conda)")
endif()

add_library(gpuld_format STATIC archive.c cubin.c cubin_edit.c elf.c fatbin.c manifest.c ptx.c ptx_tokens.c shared_object.c
  text_pack.c text_unpack.c version.c)
target_link_libraries(gpuld_format PUBLIC gpuld_base PRIVATE ${ZSTD_ARCHIVE} ${LZ4_ARCHIVE} pthread)

# What only the command-line tool reads. zlib is static too, so that the prefix can be moved to any machine.
find_library(ZLIB_ARCHIVE libz.a)
if(NOT ZLIB_ARCHIVE)
  message(FATAL_ERROR "libz.a is missing: install zlib1g-dev (apt), zlib-static (dnf) or zlib (conda)")
endif()

add_library(gpuld_host_format STATIC dynamic.c loader_cache.c zip.c)
target_link_libraries(gpuld_host_format PUBLIC gpuld_format PRIVATE ${ZLIB_ARCHIVE})
