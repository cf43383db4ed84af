// A routine, a declared variable and a function with a region may have names that are not ASCII.
// flags: -acc -O2
double größe = 2;
#pragma acc declare copyin(größe)
#pragma acc routine seq
__attribute__((noinline)) double φ(int i) {
  return größe * i;
}
double Σ(int n) {
  double sum = 0;
#pragma acc parallel loop reduction(+:sum)
  for (int i = 0; i < n; i++)
    sum += φ(i);
  return sum;
}
int main(void) {
  größe = 3;
#pragma acc update device(größe)
  return Σ(5) != 30;
}
