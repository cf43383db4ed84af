// An array of std::complex is reduced, whole or as a section.
// flags: -acc -O2
#include <complex>
using Complex = std::complex<double>;
int main() {
  Complex few[3] = {}, many[200] = {}, *part = many;
#pragma acc parallel loop reduction(+:few, part[10:150])
  for (int i = 0; i < 300; i++) {
    few[i % 3] += Complex(1, i % 3);
    part[10 + i % 150] += Complex(i, 1);
  }
  return few[2] != Complex(100, 200) || many[11] != Complex(152, 2) || many[9] != 0.;
}
