// A row sum with no clause is reduced when the construct has one gang.
// flags: -acc -O2
#include <stdio.h>
int main(void) {
  double r[10];
#pragma acc parallel num_gangs(1) copyout(r)
  for (int i = 0; i < 10; i++) {
    double s = 0;
#pragma acc loop
    for (int j = 0; j < 1000; j++)
      s += i;
    r[i] = s;
  }
  printf("%g, want 9000\n", r[9]);
  return r[9] != 9000;
}
