// A function's address taken in an OpenMP region works in an OpenACC one.
// flags: -acc -mp=gpu -O2
#pragma omp declare target
static double pick(int i) {
  volatile double t[4] = {1, 2, 3, 4};
  return t[i % 4];
}
#pragma omp end declare target
int main(void) {
  double (*f)(int), s = 0;
#pragma omp target map(from: f)
  f = pick;
#pragma acc parallel loop reduction(+:s) firstprivate(f)
  for (int i = 0; i < 100000; i++)
    s += f(i);
  return s != 250000;
}
