// `host_data` runs its body, on device addresses, in each kind of template.
// flags: -acc -std=c++17
#include <openacc.h>

template <class T> T *of_argument(T *data, bool on_device) {
  T *seen = nullptr;
#pragma acc host_data use_device(data) if (on_device) if_present
  seen = data;
  return seen;
}

template <class T> struct Field {
  T *data, *seen = nullptr;

  explicit Field(T *host) : data(host) {
#pragma acc host_data use_device(data)
    seen = data;
  }

  T *in_lambda() const {
    return [](auto *host) {
      T *inner = nullptr;
#pragma acc host_data use_device(host)
      inner = host;
      return inner;
    }(data);
  }
};

int main() {
  double mapped[4] = {}, absent[4] = {};
  void *device = acc_copyin(mapped, sizeof mapped);
  Field<double> field(mapped);
  return of_argument(mapped, true) != device || of_argument(mapped, false) != mapped ||
         of_argument(absent, true) != absent || field.seen != device || field.in_lambda() != device;
}
