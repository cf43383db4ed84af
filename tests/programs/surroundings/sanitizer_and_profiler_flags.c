// Flags that instrument the host's code leave device code as it is.
// flags: -mp=gpu -O1 -fsanitize=undefined -finstrument-functions
static double last(int n, const double *x) {
  double copy[n];
  __builtin_memcpy(copy, x, sizeof copy);
  return copy[n - 1];
}
int main(int count, char **arguments) {
  double a[8] = {1, 2, 3, 4, 5, 6, 7, 8}, total = 0;
#pragma omp target teams distribute parallel for reduction(+:total)
  for (int i = 0; i < 8; i++)
    total += last(i + count, a) / count;
  return total != 36;
}
