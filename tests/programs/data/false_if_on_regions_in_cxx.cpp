// Under a false `if`, a region finds its captures and members, and reads no container that a clause names.
// flags: -acc -O2
#include <vector>
struct Node {
  int first = 0;
  std::vector<int> values = {1, 2};
  Node *next = nullptr;
  int *own = nullptr;

  void add(int *&out) {
#pragma acc parallel loop if (next) copyin(next->values) copy(out[next->first : 2], own[0 : 2])
    for (int i = 0; i < 2; i++)
      out[i] += own[i];
  }
};

int main() {
  int sums[2] = {}, *out = sums, ones[] = {1, 1};
  Node node, *volatile none = nullptr, *p = none;
  node.own = ones;
  node.add(out);
  [&] {
#pragma acc parallel loop if (p) copy(out[p->first : 2])
    for (int i = 0; i < 2; i++)
      out[i] += 1;
  }();
  Node other;
  node.next = &other;
  node.add(out);
  return sums[1] != 3;
}
