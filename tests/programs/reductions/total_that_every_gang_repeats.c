// Every gang runs a `vector` loop that is outside its gang loop, and has a total of its own.
// flags: -acc -O2
int main(void) {
  double a[1000], b[1000], norm = -1;
  for (int i = 0; i < 1000; i++)
    a[i] = i % 2;
#pragma acc parallel copyin(a) copyout(b)
  {
    norm = 0;
#pragma acc loop vector reduction(+:norm)
    for (int i = 0; i < 1000; i++)
      norm += a[i];
#pragma acc loop gang
    for (int i = 0; i < 1000; i++)
      b[i] = a[i] * norm;
  }
  for (int i = 0; i < 1000; i++)
    if (b[i] != i % 2 * 500)
      return 1;
}
