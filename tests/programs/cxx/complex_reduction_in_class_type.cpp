// nvc++ reduces a std::complex sum.
// flags: -acc -O2
#include <complex>
int main() {
  std::complex<double> s = 0;
#pragma acc parallel loop reduction(+:s)
  for (int i = 0; i < 4; i++)
    s += std::complex<double>(i, 1);
  return s != std::complex<double>(6, 4);
}
