// An object that the host constructed has the host's virtual functions, unlike one that a region put in mapped storage.
// flags: -acc -O2
// refused with: virtual call on `made_by_host`(.|\n)*construct the object in device code
#include <new>

struct Law {
  virtual int at() const { return 1; }
};

int main() {
  Law storage[2], &made_by_host = storage[0], &made_by_device = storage[1];
  int total = 0;
#pragma acc data copyin(storage)
  {
#pragma acc serial
    new (&made_by_device) Law;
#pragma acc serial copy(total)
    total += made_by_device.at();
#pragma acc serial copy(total)
    total += made_by_host.at();
  }
  return total != 2;
}
