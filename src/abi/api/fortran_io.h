/* For shim/fortran_io.c. */
#ifndef GPULD_ABI_API_FORTRAN_IO_H
#define GPULD_ABI_API_FORTRAN_IO_H

/* If a guarded call is aborted between these two, `finish` gets the statement first. */
void gpuld_statement_begin(void (*finish)(void *), void *statement);
void gpuld_statement_end(void);

#endif
