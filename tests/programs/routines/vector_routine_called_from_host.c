// Host code may call a `routine vector` function of the same file.
// flags: -acc -O2
#pragma acc routine vector
static void fill(int m, double *t) {
#pragma acc loop vector
  for (int j = 0; j < m; j++)
    t[j] = j;
}
int main(void) {
  double t[100], u[100];
  fill(100, t);
#pragma acc parallel num_gangs(1) copyout(u)
  fill(100, u);
  return t[99] != 99 || u[99] != 99;
}
