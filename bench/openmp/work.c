/* The work in OpenMP, with no tuning clauses. -DSIMD=simd adds that word to every loop. */
#include "../work.h"

#include <math.h>
#include <omp.h>

#ifndef SIMD
#define SIMD
#endif

#pragma omp declare target
double add_scaled(double x, double y, double scale);
#pragma omp end declare target

const char *device_name(void) {
  int on_host = 1;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();
  return on_host ? "the host" : "OpenMP's default device";
}

double *upload(double *host, int n) { /* NOLINT(misc-unused-parameters): the directive uses it */
#pragma omp target enter data map(to : host [0:n])
  return host;
}

void download(double *host, __attribute__((unused)) double *resident, int n) {
#pragma omp target exit data map(from : host [0:n])
}

void finish(void) {
#pragma omp taskwait
}

void triad(int n, double *a, const double *x, const double *y, double scale) {
#pragma omp target teams distribute parallel for SIMD
  for (int i = 0; i < n; i++)
    a[i] = x[i] + scale * y[i];
}

void triad_calling(int n, double *a, const double *x, const double *y, double scale) {
#pragma omp target teams distribute parallel for SIMD
  for (int i = 0; i < n; i++)
    a[i] = add_scaled(x[i], y[i], scale);
}

double dot(int n, const double *x, const double *y) {
  double sum = 0;
#pragma omp target teams distribute parallel for SIMD reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += x[i] * y[i];
  return sum;
}

double minimum(int n, const double *x) {
  double least = INFINITY;
#pragma omp target teams distribute parallel for SIMD reduction(min : least)
  for (int i = 0; i < n; i++)
    least = fmin(least, x[i]);
  return least;
}

double maximum(int n, const double *x) {
  double most = -INFINITY;
#pragma omp target teams distribute parallel for SIMD reduction(max : most)
  for (int i = 0; i < n; i++)
    most = x[i] > most ? x[i] : most;
  return most;
}

void stencil(int side, double *a, const double *x) {
#pragma omp target teams distribute parallel for SIMD collapse(2)
  for (int row = 1; row < side - 1; row++)
    for (int column = 1; column < side - 1; column++) {
      int i = row * side + column;
      a[i] = 0.2 * (x[i] + x[i - 1] + x[i + 1] + x[i - side] + x[i + side]);
    }
}

void increment_copying(int n, double *a) {
#pragma omp target teams distribute parallel for SIMD map(a [0:n])
  for (int i = 0; i < n; i++)
    a[i] += 1;
}
