// A lambda from outside a region may capture pointers, vectors, scalars, `this` and other lambdas, in either way.
// flags: -acc -mp=gpu -O2
#include <vector>
template <class F> void with_openacc(int n, const F &f) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    f(i);
}
template <class F> void with_openmp(int n, F f) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    f(i);
}
struct Field {
  std::vector<int> v = std::vector<int>(64);
  int step = 3;
  auto filler() {
    return [this](int i) { v[i] += step; };
  }
};
int main() {
  int *p = new int[64](), scale = 2, count = 0;
  std::vector<int> v(64, 1);
  auto inner = [=](int i) { return p[i] * scale; };
  auto by_reference = [&](int i) {
    p[i] += scale;
    v[i] += inner(i);
    __atomic_fetch_add(&count, 1, __ATOMIC_RELAXED);
  };
#pragma acc data copy(p[0:64])
  {
    with_openacc(64, by_reference);
    with_openmp(64, by_reference);
  }
  Field field;
  with_openacc(64, field.filler());
  with_openmp(64, field.filler());
  return p[63] != 4 || v[63] != 13 || count != 128 || field.v[63] != 6;
}
