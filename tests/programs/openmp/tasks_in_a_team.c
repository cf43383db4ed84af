// Tasks recurse, keep their dependences, and take part in reductions.
// flags: -mp=gpu -O2
#pragma omp declare target
static int fibonacci(int n) {
  int a, b;
  if (n < 2)
    return n;
#pragma omp task shared(a)
  a = fibonacci(n - 1);
#pragma omp task shared(b)
  b = fibonacci(n - 2);
#pragma omp taskwait
  return a + b;
}
#pragma omp end declare target

int main(void) {
  int number = 0, steps = 1, looped = 0, grouped = 0, each = 0;
#pragma omp target parallel num_threads(40) map(number, steps, looped, grouped) reduction(task, + : each)
  {
#pragma omp single nowait
    number = fibonacci(10);
#pragma omp single nowait
    for (int i = 0; i < 5; i++) {
#pragma omp task depend(inout : steps)
      steps = steps * 2 + i;
    }
#pragma omp single nowait
#pragma omp taskloop reduction(+ : looped) grainsize(7)
    for (int i = 0; i < 100; i++)
      looped += i;
#pragma omp single nowait
#pragma omp taskgroup task_reduction(+ : grouped)
    for (int i = 0; i < 10; i++) {
#pragma omp task in_reduction(+ : grouped)
      grouped += i;
    }
#pragma omp task in_reduction(+ : each)
    each += 2;
  }
  return (number != 55) | (steps != 58) << 1 | (looped != 4950) << 2 | (grouped != 45) << 3 | (each != 80) << 4;
}
