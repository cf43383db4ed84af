// acc_on_device chooses a branch at compile time, so host-only calls in the other branch need no device copy.
// flags: -acc -O2
#include <openacc.h>
#include <stdexcept>
#pragma acc routine seq
int checked(int i) {
  if (!acc_on_device(acc_device_not_host)) {
    if (i < 0)
      throw std::runtime_error("negative");
  }
  return i;
}
int main() {
  int r[4];
#pragma acc parallel loop copyout(r)
  for (int i = 0; i < 4; i++)
    r[i] = checked(i);
  return r[3] != 3;
}
