// Sets and reads the two copies of an array apart, so that a check can tell which way data moved.
#pragma once

#include <openacc.h>

enum { N = 100 };

#define PRESENT(array, count) (acc_is_present((void *)(array), (count) * sizeof *(array)) != 0)

#define EXPECT_ON_DEVICE(array, count, wanted)                                                                         \
  do {                                                                                                                 \
    double device_copy[N];                                                                                             \
    read_device(device_copy, array, count);                                                                            \
    EXPECT_EACH(device_copy, count, wanted);                                                                           \
  } while (0)

// Element i becomes first + i.
static inline void fill(double *array, int count, double first) {
  for (int i = 0; i < count; i++)
    array[i] = first + i;
}

static inline void fill_device(double *array, int count, double first) {
#pragma acc parallel loop present(array [0:count])
  for (int i = 0; i < count; i++)
    array[i] = first + i;
}

static inline void read_device(double *copy, const double *array, int count) {
#pragma acc parallel loop present(array [0:count]) copyout(copy [0:count])
  for (int i = 0; i < count; i++)
    copy[i] = array[i];
}
