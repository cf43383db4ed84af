// A parallel loop that only adds real numbers to a complex scalar gives the host the total.
// flags: -acc -O2
#include <complex.h>
int main(void) {
  double complex z = 0;
#pragma acc parallel loop
  for (int i = 0; i < 100000; i++)
    z += 1.0;
  return creal(z) != 100000;
}
