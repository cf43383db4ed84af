/* A plugin in OpenACC, which calls the same function. */
#include "core.h"

int apply(void) {
#pragma acc parallel loop
  for (int particle = 0; particle < PARTICLES; particle++)
    push(particle, particle % 2);
  return 0;
}
