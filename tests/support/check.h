// Checks written in C or C++. The first wrong value ends the process; a check that expects nothing fails too.
#pragma once

#include <stdio.h>
#include <stdlib.h>

#ifdef __cplusplus
#define CHECK(rule) extern "C" void check_##rule()
#else
#define CHECK(rule) void check_##rule(void)
#endif

#define EXPECT(got, wanted) EXPECT_NEAR(got, wanted, 0)
#define EXPECT_NEAR(got, wanted, error) expect_near((double)(got), (double)(wanted), error, #got, __LINE__)

// `wanted` may use the index `i`.
#define EXPECT_EACH(array, count, wanted)                                                                              \
  for (int i = 0; i < (count); i++)                                                                                    \
  EXPECT((array)[i], wanted)

__attribute__((weak)) int expectations_met;
__attribute__((weak)) int values_are_ignored; // on the fake driver, which runs no kernel

static inline void expect_near(double got, double wanted, double error, const char *text, int line) {
  if (values_are_ignored || (got - wanted <= error && wanted - got <= error)) {
    expectations_met++;
    return;
  }
  fprintf(stderr, "line %d: %s is %.17g, wanted %.17g (after %d right values)\n", line, text, got, wanted,
          expectations_met);
  exit(2);
}
