#include "abi/api/fortran_io.h"

#include "runtime/failure.h"

void gpuld_statement_begin(void (*finish)(void *), void *statement) {
  struct error *error = failure_defer(finish, statement);
  if (!error)
    return;
  finish(statement);
  runtime_fail(error);
}

void gpuld_statement_end(void) {
  failure_cancel();
}
