// A pointer that a lambda captured by value is attached when the lambda is used in a region (OpenACC 3.1).
// flags: -acc -O2
template <class F> void each(int n, F f) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    f(i);
}
int main() {
  int *p = new int[16]();
#pragma acc data copy(p[0:16])
  each(16, [=](int i) { p[i] = i + 1; });
  return p[15] != 16;
}
