// The module curand_device, on the device.
#include "devlib/c/math.h"

#define CURAND_EXPORT EXPORT
#define CURAND_LOCAL INLINE
namespace random_numbers {
#include "devlib/fortran/curand.h"
} // namespace random_numbers
