/* cmocka, with assertions about errors and views. */
#ifndef GPULD_TESTS_UNIT_H
#define GPULD_TESTS_UNIT_H

#include "base/error.h"
#include "base/view.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdlib.h>

#include <cmocka.h>

#define TEST(rule) static void rule(__attribute__((unused)) void **state)

#define assert_success(call)                                                                                           \
  do {                                                                                                                 \
    const struct error *unwanted_ = (call);                                                                            \
    assert_string_equal(unwanted_ ? unwanted_->message : "", "");                                                      \
  } while (0)

#define assert_error(call, wanted_kind, text)                                                                          \
  do {                                                                                                                 \
    struct error *wanted_ = (call);                                                                                    \
    assert_non_null(wanted_);                                                                                          \
    if (!strstr(wanted_->message, text))                                                                               \
      fail_msg("`%s` is not in `%s`", text, wanted_->message);                                                         \
    assert_int_equal(wanted_->kind, wanted_kind);                                                                      \
    error_free(wanted_);                                                                                               \
  } while (0)

#define assert_view(got, text)                                                                                         \
  do {                                                                                                                 \
    struct view got_ = (got);                                                                                          \
    if (!view_is(got_, text))                                                                                          \
      fail_msg("got `%.*s`, wanted `%s`", VIEW_ARGUMENTS(got_), text);                                                 \
  } while (0)

/* The first bytes, in an allocation of their own, so that the sanitizer sees any read past them. Free `data`. */
static inline struct view cut_copy(struct view bytes, size_t size) {
  return view_of(memcpy(malloc(size ? size : 1), bytes.data, size), size);
}

#endif
