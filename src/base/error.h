/* Errors are values. A function that can fail returns `struct error *`, null on success; the caller owns it.
 *
 * A message is one line that says what failed, then labelled lines that say who needed it and what to do. Building an
 * error never fails: without memory it becomes, or stays, a shorter one. */
#ifndef GPULD_BASE_ERROR_H
#define GPULD_BASE_ERROR_H

#include <stdio.h>

#define MUST_CHECK __attribute__((warn_unused_result))
#define NEVER_NULL __attribute__((returns_nonnull))
#define PRINTF_LIKE(index) __attribute__((format(printf, index, (index) + 1)))

enum error_kind {
  ERROR_OTHER,
  ERROR_HOST_MEMORY,
  ERROR_DEVICE_MEMORY,
  ERROR_NOT_PRESENT,
  ERROR_UNDEFINED_SYMBOL,
  ERROR_LINK,
  ERROR_NO_CODE,
  ERROR_NO_DEVICE,
  ERROR_DEVICE_FAULT,
  ERROR_MALFORMED,
  ERROR_UNSUPPORTED,
  ERROR_USAGE,
  ERROR_COMPILE,
};

struct error {
  enum error_kind kind;
  char *message; /* with no "gpuld: " and no final newline */
};

MUST_CHECK NEVER_NULL struct error *error_new(enum error_kind kind, const char *format, ...) PRINTF_LIKE(2);
/* Adds ": " and the text of errno. */
MUST_CHECK NEVER_NULL struct error *error_from_errno(const char *format, ...) PRINTF_LIKE(1);
MUST_CHECK NEVER_NULL struct error *error_no_memory(void);

/* These return the error they are given, and do nothing to a null one. */
struct error *error_note(struct error *error, const char *label, const char *format, ...) PRINTF_LIKE(3);
struct error *error_prefix(struct error *error, const char *format, ...) PRINTF_LIKE(2);

/* Keeps the earlier of two results, and frees the other. */
MUST_CHECK struct error *error_first(struct error *earlier, struct error *later);
void error_print(const struct error *error, FILE *stream);
void error_free(struct error *error);

/* Prints one line on stderr, for something that the user must know and that does not stop the work. */
void warning_print(const char *format, ...) PRINTF_LIKE(1);

#define TRY(call)                                                                                                      \
  do {                                                                                                                 \
    struct error *tried_ = (call);                                                                                     \
    if (__builtin_expect(tried_ != NULL, 0))                                                                           \
      return tried_;                                                                                                   \
  } while (0)

#endif
