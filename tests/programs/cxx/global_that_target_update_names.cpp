// A global that only `target update` names, itself or by a reference, has a device copy, which called functions use.
// flags: -mp=gpu -O2
static int key = 1;
static struct Seed { int value; } seed = {10};
static Seed &the_seed() {
  return seed;
}
static int get() {
  return key + the_seed().value;
}
int main() {
  int first, second;
  Seed &own = the_seed();
  key = 2, own.value = 20;
#pragma omp target map(from: first)
  first = get();
#pragma omp target update to(key, own)
#pragma omp target map(from: second)
  second = get();
  return first != 11 || second != 22;
}
