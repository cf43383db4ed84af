// Under -cuda, <nv/target> chooses the device branch inside an OpenACC region.
// flags: -acc -cuda -O2
// or refused with: nv/target
#include <nv/target>
#pragma acc routine seq
int where() {
  NV_IF_TARGET(NV_IS_DEVICE, (return 1;), (return 0;));
}
int main() {
  int r = -1;
#pragma acc serial copy(r)
  r = where();
  return r != 1;
}
