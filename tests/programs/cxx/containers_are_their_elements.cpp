// A vector or a span stands for its elements: in clauses, as a member, behind a pointer, and in a called function.
// flags: -acc -O2 -std=c++20
#include <openacc.h>
#include <span>
#include <vector>
struct Mesh {
  std::vector<double> u = std::vector<double>(100, 1), unused = {1}, empty;
  double &at(int i) { return u[i]; }
  void scale() {
    std::vector<bool> is_set(100, true);
#pragma acc parallel loop
    for (size_t i = 0; i < u.size() + empty.size(); i++)
      at(i) *= is_set[i] ? 2 : 0;
  }
};
static double last(const std::vector<double> &v) {
  return v.back();
}
static void add(std::span<double> to, std::span<const double, 2> parts) {
#pragma acc parallel loop
  for (size_t i = 0; i < to.size(); i++)
    to[i] += parts[0] + parts.back();
}
int main() {
  Mesh mesh, *p = &mesh;
  mesh.scale();
  bool was_present;
  std::vector<double> v(100, 3), w(100);
#pragma acc data copyin(v) copyout(w)
  {
    was_present = acc_is_present(v.data(), 800);
    v[5] = 4;
#pragma acc update device(v.data()[5:1])
    v[6] = 0;
#pragma acc kernels
    for (int i = 0; i < 100; i++)
      w[i] = v[i];
#pragma acc parallel loop default(present)
    for (int i = 0; i < 100; i++)
      w.at(i) += last(v);
  }
  const double parts[] = {10, 20};
  add(w, parts);
#pragma acc parallel loop copyin(p[0:1])
  for (int i = 0; i < 100; i++)
    w[i] += p->u[i];
  return !was_present || mesh.u[99] != 2 || w[5] != 39 || w[6] != 38 || acc_is_present(w.data(), 8);
}
