// Each function of math.h gives the host's result, within a few units in the last place.
// flags: -acc -O2 -lm
#define _GNU_SOURCE
#include <float.h>
#include <math.h>
#include <stdio.h>

// clang-format off
#define UNARY(X) \
  X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atanh) X(cbrt) X(ceil) X(cos) X(cosh) X(erf) X(erfc) X(exp) X(exp10) \
  X(exp2) X(expm1) X(fabs) X(floor) X(ilogb) X(j0) X(j1) X(lgamma) X(llrint) X(llround) X(log) X(log10) X(log1p) \
  X(log2) X(logb) X(lrint) X(lround) X(nearbyint) X(rint) X(round) X(sin) X(sinh) X(sqrt) X(tan) X(tanh) X(tgamma) \
  X(trunc) X(y0) X(y1)
// clang-format on
#define BINARY(X) X(atan2) X(copysign) X(fdim) X(fmax) X(fmin) X(fmod) X(hypot) X(nextafter) X(pow) X(remainder)
#define ONE(name) *out++ = name(x), *out++ = name##f((float)x);
#define TWO(name) *out++ = name(x, y), *out++ = name##f((float)x, (float)y);

enum { POINTS = 6, RESULTS = 128 };

#pragma acc routine seq
static void compute(double x, double y, double *out) {
  int n, m;
  double whole;
  float narrow;
  UNARY(ONE)
  BINARY(TWO)
  *out++ = frexp(x, &n), *out++ = frexpf((float)x, &m), *out++ = n, *out++ = m;
  *out++ = modf(x, &whole), *out++ = modff((float)x, &narrow), *out++ = whole, *out++ = narrow;
  *out++ = remquo(x, y, &n), *out++ = remquof((float)x, (float)y, &m), *out++ = n % 8, *out++ = m % 8;
  *out++ = ldexp(x, n), *out++ = scalbnf((float)x, n), *out++ = fma(x, y, x), *out++ = fmaf((float)x, (float)y, 1);
  *out++ = __builtin_powi(x, n), *out++ = jnf(2, (float)x);
  *out++ = isnan(log(x)) + 2 * !!isinf(1 / (x - x)) + 4 * !!signbit(x) + 8 * fpclassify(x);
}

int main(void) {
  static double x[POINTS] = {0.375, -0.625, 1.5, 2.5, -3.25, 7.75}, want[POINTS][RESULTS], got[POINTS][RESULTS];
#pragma acc parallel loop copyin(x) copy(got)
  for (int i = 0; i < POINTS; i++)
    compute(x[i], x[(i + 1) % POINTS], got[i]);
  int wrong = 0;
  for (int i = 0; i < POINTS; i++) {
    compute(x[i], x[(i + 1) % POINTS], want[i]);
    for (int f = 0; f < RESULTS; f++) {
      double error = fabs(got[i][f] - want[i][f]) / fmax(fabs(want[i][f]), 0.25);
      if (!(error <= 16 * (f % 2 ? FLT_EPSILON : DBL_EPSILON) || (isnan(got[i][f]) && isnan(want[i][f]))))
        wrong += 0 < printf("result %d for %g is %.17g, not %.17g\n", f, x[i], got[i][f], want[i][f]);
    }
  }
  return wrong != 0;
}
