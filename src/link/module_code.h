/* Device code that is made at run time, put in the form in which libraries carry nvcc's: one fat binary. */
#ifndef GPULD_LINK_MODULE_CODE_H
#define GPULD_LINK_MODULE_CODE_H

#include "device/nvrtc.h"
#include "link/library.h"

/* Source is whatever is neither an ELF file nor PTX. */
bool module_code_is_source(struct view code);
/* Each fills an empty buffer. Hold no lock. */
MUST_CHECK struct error *module_code_compile(const struct nvrtc_job *job, struct buffer *fatbin);
MUST_CHECK struct error *module_code_wrap(struct view code, struct buffer *fatbin);

#define POINTER_VARIABLE "gpuld_pointer"

/* PTX whose POINTER_VARIABLE holds the address of another library's function. */
MUST_CHECK struct error *module_code_of_pointer(const struct symbol *function, struct buffer *ptx);

#endif
