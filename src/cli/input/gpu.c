#include "cli/input/gpu.h"

#include "device/device.h"

static struct error *add_local_gpus(struct gpus *gpus) {
  int count;
  TRY(device_count(DEVICE_NVIDIA, &count));
  for (int number = 0; number < count; number++) {
    struct device_properties properties;
    TRY(device_describe(DEVICE_NVIDIA, number, &properties));
    bool known = false;
    VECTOR_EACH (unsigned, sm, &gpus->architectures)
      known |= *sm == properties.sm;
    if (!known)
      POOL_PUSH(&gpus->architectures, properties.sm);
    const char *version = text_after(properties.driver, "CUDA ");
    if (version && !gpus->driver)
      cuda_version_read(view_of_string(version), &gpus->driver);
  }
  return NULL;
}

struct gpus gpus_choose(const struct arguments *arguments) {
  struct gpus gpus = {.driver = arguments->driver, .elsewhere = arguments->sm != 0};
  if (arguments->sm)
    POOL_PUSH(&gpus.architectures, arguments->sm);
  else
    error_free(add_local_gpus(&gpus));
  return gpus;
}

/* Since CUDA 11.0 the minor versions have risen together, except that CUDA 12.6 brought no new PTX. */
unsigned driver_newest_ptx(unsigned driver) {
  unsigned major = driver / 100, minor = driver % 100;
  if (major == 12 && minor >= 6)
    minor--;
  return major < 11 ? 65 : 10 * (major - CUDA_MAJOR_AHEAD_OF_PTX) + (minor < 9 ? minor : 9);
}
