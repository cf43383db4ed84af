// `copy` of a table that the region only reads works when the caller's table is constant.
// flags: -acc -O2
static const double weights[4] = {1, 2, 3, 4};
static double total(const double *w, int n) {
  double s = 0;
#pragma acc parallel loop copy(w[0:4]) reduction(+:s)
  for (int i = 0; i < n; i++)
    s += w[i % 4];
  return s;
}
int main(void) {
  return total(weights, 100000) != 250000;
}
