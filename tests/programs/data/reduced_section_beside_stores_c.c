// A loop may write the elements beside a section that it reduces.
// flags: -acc -mp=gpu -O2
int main(void) {
  static double a[104] = {1, 1, 1};
#pragma acc parallel loop copy(a) reduction(+:a[0:2])
  for (int i = 0; i < 100; i++)
    a[i % 2] += a[2], a[4 + i] = i;
  return a[0] != 51 || a[2] != 1 || a[103] != 99 ? 2 : 0;
}
