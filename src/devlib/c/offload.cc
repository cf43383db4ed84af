// The routines of OpenACC and OpenMP that tell device code where it is, and GCC's lock for wide atomic updates.
#include "devlib/library.h"

// As in openacc.h.
enum { ACC_DEVICE_NOT_HOST = 4, ACC_DEVICE_NVIDIA = 5 };

FORWARD(i32, acc_on_device, (i32 type), type == ACC_DEVICE_NOT_HOST || type == ACC_DEVICE_NVIDIA)
FORWARD(i32, acc_on_device_, (const i32 *type), acc_on_device(*type))
FORWARD(i32, acc_on_device_h_, (const i32 *type), acc_on_device(*type))
FORWARD(i32, omp_is_initial_device, (), false)
FORWARD(i32, omp_is_initial_device_, (), false)

FORWARD(void, GOMP_atomic_start, (), machine_lock())
FORWARD(void, GOMP_atomic_end, (), machine_unlock())
