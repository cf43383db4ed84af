// A recursion that does not end is a named error.
// flags: -acc -O2
// reports: run out of device stack.*:6\b
#pragma acc routine seq
int depth(int n) {
  return n < 0 ? 0 : depth(n + 1) % 1000 + 1;
}
int main(void) {
  int result;
#pragma acc serial copyout(result)
  result = depth(0);
}
