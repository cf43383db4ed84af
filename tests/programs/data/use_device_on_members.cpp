// use_device takes members and sections, beside plain pointers, with `if` and `if_present`.
// flags: -acc -O2
#include <openacc.h>
struct Halo {
  double *send, *absent, fixed[4];
  bool is_on_device(bool wanted) {
    double *seen;
#pragma acc host_data use_device(this->send) if (wanted)
    seen = send;
    return seen != send;
  }
};
int main() {
  static double x[8], y[8], z[8];
  Halo all[2] = {{x, z, {}}, {y, z, {}}}, *h = all;
  double *p = y, *seen[5];
#pragma acc enter data copyin(all, x, y)
#pragma acc host_data use_device(h->send [0:8], p [0:8], h->absent, all[1].fixed) if_present
  { seen[0] = all[0].send, seen[1] = h[1].send, seen[2] = p, seen[3] = h->absent, seen[4] = &h[1].fixed[2]; }
  return seen[0] != acc_deviceptr(x) || seen[1] != y || seen[2] != acc_deviceptr(y) || seen[3] != z ||
         seen[4] != acc_deviceptr(&all[1].fixed[2]) || !h->is_on_device(true) || h->is_on_device(false);
}
