// A combined construct may name a structure beside sections of its members, in either order.
// flags: -acc -O2
int main(void) {
  double u[9] = {0}, v[9] = {0};
  struct {
    double *u, *v, step;
  } s = {u, v, 2};
#pragma acc parallel loop copyin(s) copy(s.u[0:9])
  for (int i = 0; i < 9; i++)
    s.u[i] = i * s.step;
#pragma acc kernels loop copyin(s.u[0:9]) copyout(s.v[0:9]) copy(s)
  for (int i = 0; i < 9; i++)
    s.v[i] = s.u[i] + s.step;
#pragma acc data copyin(s) copy(s.v[0:9])
#pragma acc parallel loop present(s, s.v[0:9])
  for (int i = 0; i < 9; i++)
    s.v[i] += 1;
  return u[8] != 16 || v[8] != 19 || s.v != v;
}
