#include "squares.h"

double sum_of_squares(const double *values, long count) {
  double sum = 0;
#pragma acc parallel loop copyin(values[:count]) reduction(+ : sum)
  for (long i = 0; i < count; i++)
    sum += values[i] * values[i];
  return sum;
}
