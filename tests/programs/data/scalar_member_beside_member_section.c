// A target construct may map a scalar member of a structure and a section of its pointer member, and nothing else of it.
// flags: -mp=gpu -O2
struct table {
  double *v;
  int length;
  int stride;
};
int main(void) {
  double x[8] = {0, 1, 2, 3, 4, 5, 6, 7}, r[4];
  struct table t = {x, 8, 2};
#pragma omp target teams distribute parallel for map(to: t.stride) map(to: t.v[:t.length]) map(from: r)
  for (int i = 0; i < 4; i++)
    r[i] = t.v[i * t.stride];
  return r[3] != 6;
}
