#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static struct error no_memory = {ERROR_HOST_MEMORY, "out of host memory"};

static char *format_text(const char *format, va_list arguments) {
  char *text;
  return vasprintf(&text, format, arguments) < 0 ? NULL : text;
}

static struct error *error_with(enum error_kind kind, char *message) {
  struct error *error = message ? malloc(sizeof *error) : NULL;
  if (!error) {
    free(message);
    return &no_memory;
  }
  *error = (struct error){kind, message};
  return error;
}

PRINTF_LIKE(2) static void rewrite(struct error *error, const char *format, ...) {
  if (error == &no_memory)
    return;
  va_list arguments;
  va_start(arguments, format);
  char *message = format_text(format, arguments);
  va_end(arguments);
  if (message) {
    free(error->message);
    error->message = message;
  }
}

struct error *error_new(enum error_kind kind, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *message = format_text(format, arguments);
  va_end(arguments);
  return error_with(kind, message);
}

struct error *error_from_errno(const char *format, ...) {
  int number = errno;
  va_list arguments;
  va_start(arguments, format);
  struct error *error = error_with(ERROR_OTHER, format_text(format, arguments));
  va_end(arguments);
  rewrite(error, "%s: %s", error->message, strerror(number));
  return error;
}

struct error *error_no_memory(void) {
  return &no_memory;
}

struct error *error_note(struct error *error, const char *label, const char *format, ...) {
  if (!error)
    return NULL;
  va_list arguments;
  va_start(arguments, format);
  char *text = format_text(format, arguments);
  va_end(arguments);
  if (text)
    rewrite(error, "%s\n  %-10s %s", error->message, label, text);
  free(text);
  return error;
}

struct error *error_prefix(struct error *error, const char *format, ...) {
  if (!error)
    return NULL;
  va_list arguments;
  va_start(arguments, format);
  char *text = format_text(format, arguments);
  va_end(arguments);
  if (text)
    rewrite(error, "%s: %s", text, error->message);
  free(text);
  return error;
}

struct error *error_first(struct error *earlier, struct error *later) {
  if (!earlier)
    return later;
  error_free(later);
  return earlier;
}

void error_print(const struct error *error, FILE *stream) {
  fprintf(stream, "gpuld: %s\n", error->message);
}

void error_free(struct error *error) {
  if (!error || error == &no_memory)
    return;
  free(error->message);
  free(error);
}

void warning_print(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  flockfile(stderr);
  fputs("gpuld: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  funlockfile(stderr);
  va_end(arguments);
}
