#include "runtime/failure.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static _Atomic(void (*)(char *)) error_routine;
static atomic_bool exiting;

static void note_exit(void) { exiting = true; }

void runtime_watch_exit(void) {
  static atomic_flag watching = ATOMIC_FLAG_INIT;
  if (!atomic_flag_test_and_set(&watching))
    atexit(note_exit);
}

bool runtime_is_exiting(void) { return exiting; }

void runtime_set_error_routine(void (*routine)(char *message)) { error_routine = routine; }

void runtime_fail(struct error *error) {
  error_print(error, stderr);
  void (*routine)(char *) = error_routine;
  if (routine)
    routine(error->message);
  error_free(error);
  if (!atomic_exchange(&exiting, true))
    exit(EXIT_FAILURE);
  fflush(NULL); /* `exit` must not run twice */
  _exit(EXIT_FAILURE);
}
