// std::complex is reduced by sums and products: as a reference, a member and an inner total, and under OpenMP.
// flags: -acc -mp=gpu -O2
#include <complex>
using Complex = std::complex<double>;
struct Wave {
  std::complex<float> phase = 1;
  void turn(Complex &sum) {
#pragma acc parallel loop reduction(*:phase) reduction(+:sum)
    for (int i = 0; i < 101; i++) {
      phase *= std::complex<float>(0, 1);
      sum = sum + Complex(1, i);
    }
  }
};
int main() {
  Wave wave;
  Complex sum = 1, rows[4], other = 0;
  wave.turn(sum);
#pragma acc parallel loop gang copyout(rows)
  for (int i = 0; i < 4; i++) {
    Complex row = 0;
#pragma acc loop vector reduction(+:row)
    for (int j = 0; j < 100; j++)
      row += Complex(i, 1);
    rows[i] = row;
  }
#pragma omp target teams distribute parallel for reduction(+:other)
  for (int i = 0; i < 100; i++)
    other += Complex(2, 1);
  return wave.phase != std::complex<float>(0, 1) || sum != Complex(102, 5050) || rows[3] != Complex(300, 100) ||
         other != Complex(200, 100);
}
