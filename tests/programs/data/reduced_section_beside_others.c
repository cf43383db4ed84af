// A loop may read the elements beside a section that it reduces.
// flags: -acc -O2
int main(void) {
  double a[8] = {1, 0, 0, 0, 0, 0, 0, 3};
#pragma acc parallel loop copy(a) reduction(+:a[2:2])
  for (int i = 0; i < 1000; i++)
    a[2 + i % 2] += a[7];
  return a[2] != 1500 || a[0] != 1 || a[7] != 3 ? 2 : 0;
}
