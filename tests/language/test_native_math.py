"""The libm functions that become GPU instructions give the host's bits."""

import pytest

from support import library

SOURCE = """
    #include <math.h>
    #include <stdio.h>
    #include <string.h>
    #define APPLY(T, f)                                                                                      \\
      static void apply##f(const T *x, T *out, int n, int on_device) {                                       \\
        _Pragma("acc parallel loop copyin(x[0:n]) copyout(out[0:7 * n]) if(on_device)")                      \\
        for (int i = 0; i < n; i++) {                                                                        \\
          T *o = out + 7 * i, other = x[(i + 5) % n];                                                        \\
          o[0] = fmin##f(x[i], other), o[1] = fmax##f(x[i], other), o[2] = floor##f(x[i]);                   \\
          o[3] = ceil##f(x[i]), o[4] = trunc##f(x[i]), o[5] = rint##f(x[i]), o[6] = nearbyint##f(x[i]);      \\
        }                                                                                                    \\
      }                                                                                                      \\
      static int differences##f(void) {                                                                      \\
        T x[] = {0, -0.5, 1.5, 2.5, NAN, -0.0, 0.49999997, -2.5, 1e-40, INFINITY, -1e30, 8388607.5, -3};     \\
        enum { N = sizeof x / sizeof *x };                                                                   \\
        T here[7 * N], there[7 * N];                                                                         \\
        apply##f(x, here, N, 0), apply##f(x, there, N, 1);                                                   \\
        int count = 0;                                                                                       \\
        for (int i = 0; i < 7 * N; i++)                                                                      \\
          if (i % 7 < 2 ? here[i] != there[i] /* fmin may give either zero */                                \\
                        : memcmp(&here[i], &there[i], sizeof(T)) && !(isnan(here[i]) && isnan(there[i])))    \\
            count += fprintf(stderr, "%d of %a: %a, not %a\\n", i % 7, x[i / 7], there[i], here[i]) > 0;      \\
        return count;                                                                                        \\
      }
    APPLY(double, )
    APPLY(float, f)
    double all_differences(void) { return differences() + differencesf(); }
"""
MATH = library("math.c", SOURCE, "-acc -O2 -fno-builtin")


@pytest.mark.devices("checked", "nvidia")
def test_values_are_the_hosts(device):
    assert device.call(MATH, "all_differences") == 0


def test_code_links(fake):
    fake.python(MATH, "load('libmath.so').all_differences(); expect(len(Driver().launches()), 2)")
