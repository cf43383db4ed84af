/* Floating-point traps, which a program built with -Ktrap=fp has unmasked. NVIDIA's compiler makes infinities and NaNs
 * as it folds constants, and the driver's threads inherit the mask of the thread that starts them. So the driver runs
 * with every trap masked, and the flags that it raises are dropped. Subnormal numbers are not flushed meanwhile.
 * In the default mode this only reads the masks. */
#ifndef GPULD_DEVICE_TRAPS_H
#define GPULD_DEVICE_TRAPS_H

#include <stdbool.h>
#include <stdint.h>

/* All zeros is a state with nothing to restore. */
struct traps {
  bool were_unmasked;
  uint32_t sse, x87[7];
};

struct traps traps_mask(void);
void traps_restore(const struct traps *traps);

/* Masks them until the end of the enclosing block. */
#define MASK_TRAPS __attribute__((cleanup(traps_restore), unused)) const struct traps callers_traps = traps_mask()

#endif
