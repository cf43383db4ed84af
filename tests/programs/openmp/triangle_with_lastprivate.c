// The indices of a nest that is not rectangular may be `lastprivate`.
// flags: -mp=gpu -O2
int main(int argc, char **argv) {
  unsigned char i = 0, j = 0, n = 12 + argc;
  long count = 0;
#pragma omp target parallel for collapse(2) reduction(+ : count) lastprivate(i, j)
  for (i = n; i > 0; i--)
    for (j = 2 * i + 3; j > i; j--)
      count++;
  return count != 130 || i != 0 || j != 1;
}
