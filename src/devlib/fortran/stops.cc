// `stop`, `error stop` and the checks that gfortran compiles in. Each ends the kernel with a message.
#include "devlib/library.h"

#define STOP(name, statement)                                                                                          \
  EXPORT(NO_RETURN void, _gfortran_##name##_string, (const char *text, u64 length)) {                                  \
    fail(text ? statement " %.*s" : statement, length, text);                                                          \
  }                                                                                                                    \
  EXPORT(NO_RETURN void, _gfortran_##name##_numeric, (i32 code)) {                                                     \
    fail(statement " %ld", (i64)code);                                                                                 \
  }
STOP(stop, "STOP")
STOP(error_stop, "ERROR STOP")
#undef STOP

EXPORT(NO_RETURN COLD void, _gfortran_runtime_error_at, (const char *place, const char *format, const char *rest)) {
  Message message = begin_message();
  add_formatted(message, place ? "%s: " : "", (const char *)&place);
  add_formatted(message, format, rest);
  end_message(message);
}

EXPORT(NO_RETURN void, _gfortran_os_error_at, (const char *place, const char *format, const char *rest)) {
  _gfortran_runtime_error_at(place, format, rest);
}

EXPORT(NO_RETURN void, _gfortran_runtime_error, (const char *format, const char *rest)) {
  _gfortran_runtime_error_at(nullptr, format, rest);
}

EXPORT(NO_RETURN void, _gfortran_os_error, (const char *message)) {
  gpuld_fail(message);
}

EXPORT(NO_RETURN void, _gfortran_abort, ()) {
  abort();
}

EXPORT(NO_RETURN void, _gfortran_exit_i4, (const i32 *status)) {
  exit(status ? *status : 0);
}

EXPORT(NO_RETURN void, _gfortran_exit_i8, (const i64 *status)) {
  exit(status ? (i32)*status : 0);
}

EXPORT(COLD void, _gfortran_runtime_warning_at, (const char *place, const char *format, const char *rest)) {
  char text[256];
  Message message = {text, text + sizeof text - 1};
  add_formatted(message, format, rest);
  *message.next = 0;
  print("%s: warning: %s\n", place, text);
}
