// A loop directive takes iterators, `!=`, and ranges, also nested, collapsed and in templates.
// flags: -acc -O2 -std=c++17 -Wall -Werror
#include <array>
#include <utility>
#include <vector>
template <class Range> long sum(const Range &range) {
  long total = 0;
#pragma acc parallel loop reduction(+:total)
  for (const auto &x : range)
    total += x;
  return total;
}
int main() {
  std::vector<int> v(300, 1);
#pragma acc parallel loop
  for (auto at = v.begin(); at != v.end(); ++at)
    *at += at - v.begin();
  int *p = v.data();
#pragma acc parallel loop copy(p[0:300])
  for (int *at = p; at != p + 300; at++)
    *at *= 2;
#pragma acc parallel loop
  for (unsigned i = 299; i != -1U; i--)
    v[i]++;
  std::array<std::pair<int, int>, 3> pairs = {{{1, 2}, {3, 4}, {5, 6}}};
  long products = 0;
#pragma acc parallel loop collapse(2) reduction(+:products)
  for (auto [a, b] : pairs)
    for (int x : v)
      products += (a + b) * x;
  int table[4][40] = {};
#pragma acc kernels loop independent
  for (auto &row : table) {
#pragma acc loop independent
    for (int &x : row)
      if (x == 0)
        x = 1;
      else
        x = 2;
  }
  return v[299] != 601 || sum(v) != 301 * 300 + 300 || products != 21 * sum(v) || sum(table[3]) != 40;
}
