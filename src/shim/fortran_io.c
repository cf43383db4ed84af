/* libgfortran locks a unit from the start of a `read` or `write` to its end, and the items in between may call code
 * that fails. The link wraps both ends, so that an aborted call still reaches the second. */
#include "abi/api/fortran_io.h"

#define WRAP_STATEMENT(name)                                                                                           \
  __attribute__((visibility("default"))) void real_##name(void *statement) __asm__("__real__gfortran_st_" #name);      \
  __attribute__((visibility("default"))) void real_##name##_done(void *statement) __asm__("__real__gfortran_st_" #name \
                                                                                          "_done");                    \
  void wrap_##name(void *statement) __asm__("__wrap__gfortran_st_" #name);                                             \
  void wrap_##name##_done(void *statement) __asm__("__wrap__gfortran_st_" #name "_done");                              \
  void wrap_##name(void *statement) {                                                                                  \
    real_##name(statement);                                                                                            \
    gpuld_statement_begin(real_##name##_done, statement);                                                              \
  }                                                                                                                    \
  void wrap_##name##_done(void *statement) {                                                                           \
    gpuld_statement_end();                                                                                             \
    real_##name##_done(statement);                                                                                     \
  }

WRAP_STATEMENT(read)
WRAP_STATEMENT(write)
