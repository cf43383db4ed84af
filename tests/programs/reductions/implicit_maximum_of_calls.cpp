// The maximum of a routine that also stores is a reduction with no clause, however it is spelled.
// flags: -acc -O2 -Werror
#include <algorithm>
#include <cmath>
static float relax(float &x) {
  return x /= 2;
}
int main() {
  float a[300], first = 0, second = 0;
  double third = 0;
  for (int i = 0; i < 300; i++)
    a[i] = i * 37 % 101;
#pragma acc parallel loop
  for (int i = 0; i < 300; i++) {
    first = std::max(first, relax(a[i]));
    second = std::fmax(second, relax(a[i]));
    third = fmax(third, double{relax(a[i])});
  }
  return first != 50 || second != 25 || third != 12.5;
}
