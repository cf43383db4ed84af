// std::complex multiplies, divides and takes exp and abs in a target loop.
// flags: -mp=gpu -O2
#include <complex>
int main() {
  std::complex<double> z[32];
  for (int i = 0; i < 32; i++)
    z[i] = {1.0 + i, 2};
#pragma omp target teams distribute parallel for map(tofrom: z)
  for (int i = 0; i < 32; i++)
    z[i] = z[i] * z[i] / z[i] * std::abs(std::exp(std::complex<double>(0, i))) + std::sqrt(std::complex<double>(-4, 0));
  for (int i = 0; i < 32; i++)
    if (std::abs(z[i] - std::complex<double>(1.0 + i, 4)) > 1e-10)
      return 1;
}
