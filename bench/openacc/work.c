/* The work in OpenACC, with no tuning clauses. gpuld and stock GCC compile the same files. */
#include "../work.h"

#include <math.h>
#include <openacc.h>
#include <stdlib.h>

#pragma acc routine seq
double add_scaled(double x, double y, double scale);

const char *device_name(void) {
  acc_device_t type = acc_get_device_type();
  return acc_get_property_string(acc_get_device_num(type), type, acc_property_name);
}

double *upload(double *host, int n) {
  acc_copyin(host, n * sizeof *host);
  return host;
}

void download(double *host, __attribute__((unused)) double *resident, int n) {
  acc_copyout(host, n * sizeof *host);
}

void finish(void) {
#pragma acc wait
}

void triad(int n, double *a, const double *x, const double *y, double scale) {
#pragma acc parallel loop present(a [0:n], x [0:n], y [0:n])
  for (int i = 0; i < n; i++)
    a[i] = x[i] + scale * y[i];
}

void triad_kernels(int n, double *a, const double *x, const double *y, double scale) {
#pragma acc kernels present(a [0:n], x [0:n], y [0:n])
#pragma acc loop independent
  for (int i = 0; i < n; i++)
    a[i] = x[i] + scale * y[i];
}

void triad_calling(int n, double *a, const double *x, const double *y, double scale) {
#pragma acc parallel loop present(a [0:n], x [0:n], y [0:n])
  for (int i = 0; i < n; i++)
    a[i] = add_scaled(x[i], y[i], scale);
}

void accumulate_async(int n, double *a, const double *x) {
#pragma acc parallel loop present(a [0:n], x [0:n]) async(1)
  for (int i = 0; i < n; i++)
    a[i] += x[i];
}

void accumulate_on(__attribute__((unused)) int queue, int n, double *a, const double *x) {
#pragma acc parallel loop present(a [0:n], x [0:n]) async(queue)
  for (int i = 0; i < n; i++)
    a[i] += x[i];
}

static double *crowd, *crowd_on_device;

void crowd_open(int count) {
  crowd = calloc(count, sizeof *crowd);
  crowd_on_device = acc_malloc(count * sizeof *crowd);
  for (int i = 0; i < count; i++)
    acc_map_data(crowd + i, crowd_on_device + i, sizeof *crowd);
}

void crowd_close(int count) {
  for (int i = 0; i < count; i++)
    acc_unmap_data(crowd + i);
  acc_free(crowd_on_device);
  free(crowd);
}

double dot(int n, const double *x, const double *y) {
  double sum = 0;
#pragma acc parallel loop present(x [0:n], y [0:n]) reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += x[i] * y[i];
  return sum;
}

double minimum(int n, const double *x) {
  double least = INFINITY;
#pragma acc parallel loop present(x [0:n]) reduction(min : least)
  for (int i = 0; i < n; i++)
    least = fmin(least, x[i]);
  return least;
}

double maximum(int n, const double *x) {
  double most = -INFINITY;
#pragma acc parallel loop present(x [0:n]) reduction(max : most)
  for (int i = 0; i < n; i++)
    most = x[i] > most ? x[i] : most;
  return most;
}

void stencil(int side, double *a, const double *x) {
#pragma acc parallel loop collapse(2) present(a [0:side * side], x [0:side * side])
  for (int row = 1; row < side - 1; row++)
    for (int column = 1; column < side - 1; column++) {
      int i = row * side + column;
      a[i] = 0.2 * (x[i] + x[i - 1] + x[i + 1] + x[i - side] + x[i + side]);
    }
}

void increment_copying(int n, double *a) {
#pragma acc parallel loop copy(a [0:n])
  for (int i = 0; i < n; i++)
    a[i] += 1;
}
