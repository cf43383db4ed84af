// complex.h gives the host's results, on both sides of each branch cut and for huge and tiny numbers.
// flags: -acc -O2 -lm
#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdio.h>

// clang-format off
#define EACH(X) \
  X(cexp) X(clog) X(csqrt) X(csin) X(ccos) X(ctan) X(csinh) X(ccosh) X(ctanh) X(casin) X(cacos) X(catan) X(casinh) \
  X(cacosh) X(catanh) X(cabs) X(carg) X(cproj)
// clang-format on
#define NAME(name) #name,
#define CALL(name) *wide++ = name(z), *narrow++ = name##f((float complex)z);

static const char *const names[] = {EACH(NAME) "cpow"};
static const double parts[] = {0, 1e-30, 1e-9, 0.3, 0.8, 1, 1.001, 2.5, 30, 1e9, 1e30};
enum { FUNCTIONS = sizeof names / sizeof *names, SIGNED = 2 * sizeof parts / sizeof *parts, POINTS = SIGNED * SIGNED };
static double complex z[POINTS], wide[2][POINTS][FUNCTIONS];
static float complex narrow[2][POINTS][FUNCTIONS];

#pragma acc routine seq
static void compute(double complex z, double complex *wide, float complex *narrow) {
  EACH(CALL)
  *wide = cpow(z, CMPLX(0.25, 0.01)), *narrow = cpowf((float complex)z, CMPLXF(0.25F, 0.01F));
}

static int is_near(double got, double want, double size, double tolerance) {
  return got == want || fabs(got - want) <= tolerance * size || (isnan(got) && isnan(want));
}

static int differs(double complex got, double complex want, double epsilon, double least) {
  double size = isfinite(cabs(want)) ? cabs(want) + least : least;
  return !is_near(creal(got), creal(want), size, 40 * epsilon) || !is_near(cimag(got), cimag(want), size, 40 * epsilon);
}

int main(void) {
  for (int i = 0; i < POINTS; i++) {
    z[i] = CMPLX(parts[i / SIGNED / 2] * (i / SIGNED % 2 ? -1 : 1), parts[i % SIGNED / 2] * (i % 2 ? -1 : 1));
    compute(z[i], wide[0][i], narrow[0][i]);
  }
#pragma acc parallel loop copyin(z) copy(wide, narrow)
  for (int i = 0; i < POINTS; i++)
    compute(z[i], wide[1][i], narrow[1][i]);
  int wrong = 0;
  for (int i = 0; i < POINTS; i++)
    for (int f = 0; f < FUNCTIONS; f++)
      if (differs(wide[1][i][f], wide[0][i][f], DBL_EPSILON, DBL_MIN) ||
          differs(narrow[1][i][f], narrow[0][i][f], FLT_EPSILON, FLT_MIN))
        wrong += 0 < printf("%s(%g, %g) is (%g, %g) or (%g, %g), not (%g, %g) or (%g, %g)\n", names[f], creal(z[i]),
                            cimag(z[i]), creal(wide[1][i][f]), cimag(wide[1][i][f]), crealf(narrow[1][i][f]),
                            cimagf(narrow[1][i][f]), creal(wide[0][i][f]), cimag(wide[0][i][f]),
                            crealf(narrow[0][i][f]), cimagf(narrow[0][i][f]));
  return wrong != 0;
}
