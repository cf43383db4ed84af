add_library(gpuld_format STATIC archive.c cubin.c elf.c manifest.c ptx.c ptx_tokens.c)
target_link_libraries(gpuld_format PUBLIC gpuld_base)
