// A loop uses small fixed-size Eigen matrices, with Eigen's default settings.
// flags: -acc -O2 -I/usr/include/eigen3
#include <Eigen/Dense>
#include <cmath>
int main() {
  double x[64];
#pragma acc parallel loop copyout(x)
  for (int i = 0; i < 64; i++) {
    Eigen::Matrix3d m = Eigen::Matrix3d::Identity() * 2;
    m(0, 1) = 1;
    Eigen::Vector3d b(3.0 * i, 2.0 * i, 0);
    x[i] = (m.inverse() * b)(0);
  }
  for (int i = 0; i < 64; i++)
    if (std::fabs(x[i] - i) > 1e-12)
      return 1;
}
