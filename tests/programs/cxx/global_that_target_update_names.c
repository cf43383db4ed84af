// A global that only `target update` names has a device copy, which called functions use.
// flags: -mp=gpu -O2
static int key = 1;
static int get(void) {
  return key;
}
int main(void) {
  int first, second;
  key = 2;
#pragma omp target map(from: first)
  first = get();
#pragma omp target update to(key)
#pragma omp target map(from: second)
  second = get();
  return first != 1 || second != 2;
}
