// A reference to a pointer works with no clause.
// flags: -acc -O2
static void fill(double *&p, double *const &q) {
#pragma acc parallel loop
  for (int i = 0; i < 8; i++)
    p[i] = q[i * i % 8] + 1;
}
int main() {
  double a[8] = {}, b[8] = {}, *p = a, *q = b;
#pragma acc data copy(a, b)
  fill(p, q);
  return a[7] != 1 ? 2 : 0;
}
