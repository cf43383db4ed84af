// Data that a kernel takes for constant must not change under another name.
// flags: -acc -O2
// reports: changes during a kernel that takes it for constant.*read .*:7\b.*written .*:7\b
__attribute__((noinline)) void twice(int n, const double *restrict from, double *restrict to) {
#pragma acc parallel loop present(from[0:n], to[0:n])
  for (int i = 0; i < n; i++)
    to[i] = 2 * from[i];
}
int main(void) {
  double a[100] = {1}, *volatile same = a;
#pragma acc data copy(a)
  twice(100, a, same);
}
