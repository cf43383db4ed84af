"""The libm functions that become GPU instructions give the host's bits."""

import pytest

from support import Project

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
      static int differences##f(int lax) {                                                                   \\
        T x[] = {0, -0.5, 1.5, 2.5, NAN, -0.0, 0.49999997, -2.5, 1e-40, INFINITY, -1e30, 8388607.5, -3};     \\
        enum { N = sizeof x / sizeof *x };                                                                   \\
        T here[7 * N], there[7 * N];                                                                         \\
        apply##f(x, here, N, 0), apply##f(x, there, N, 1);                                                   \\
        int count = 0;                                                                                       \\
        for (int i = 0; i < 7 * N; i++)                                                                      \\
          if (i % 7 < 2 || (lax && !here[i]) ? here[i] != there[i] /* fmin may give either zero */           \\
                        : memcmp(&here[i], &there[i], sizeof(T)) && !(isnan(here[i]) && isnan(there[i])))    \\
            count += fprintf(stderr, "%d of %a: %a, not %a\\n", i % 7, x[i / 7], there[i], here[i]) > 0;      \\
        return count;                                                                                        \\
      }
    APPLY(double, )
    APPLY(float, f)
    double all_differences(int lax) { return differences(lax) + differencesf(lax); }
"""
COMMAND = "gpuld-cc -acc -O2 -fno-builtin -shared math.c -o libmath.so"
NATIVE = Project({"math.c": SOURCE}, COMMAND, "libmath.so")
NEWLIB = Project({"math.c": SOURCE}, f"GPULD_DISABLE=native-math {COMMAND}", "libmath.so")


@pytest.mark.devices("nvidia")
@pytest.mark.parametrize("built", [NATIVE, NEWLIB], ids=["native", "newlib"])
def test_values_are_the_hosts(device, built):
    lax = int(built is NEWLIB)  # whose floor(-0.0) is 0.0
    device.python(built, f"expect(load('libmath.so').all_differences({lax}), 0)")


def test_only_the_switch_brings_in_newlib(fake):
    assert [b"libm.a(" in (built.folder / built.target).read_bytes() for built in (NATIVE, NEWLIB)] == [False, True]
    fake.python(NATIVE, "load('libmath.so').all_differences(0); expect(len(Driver().launches()), 2)")
