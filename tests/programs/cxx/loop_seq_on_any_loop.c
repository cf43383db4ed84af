// A loop that runs in order may have any form, leave early, and change its own index.
// flags: -acc -O2
int main(void) {
  int r[8], last = 0;
#pragma acc parallel loop copyout(r)
  for (int i = 0; i < 8; i++) {
    int steps = 0, t;
#pragma acc loop seq
    for (int j = 0; j < 10; j++, steps++)
      if (j == i)
        break;
#pragma acc loop seq
    for (int j = 0; j < 10; j++) {
      j += 4;
      steps += 10;
    }
#pragma acc loop seq private(t)
    while (steps < 100) {
      t = 100;
      steps += t;
    }
    r[i] = steps;
  }
#pragma acc serial loop copy(last)
  for (int j = 1; j < 100; j *= 2)
    last = j;
  int sum = 0;
#pragma acc serial
  {
#pragma acc loop seq reduction(+:sum)
    for (int j = 1; j < 100; j *= 2)
      sum += j;
  }
  return sum != 127 || r[3] != 123 || last != 64;
}
