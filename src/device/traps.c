/* <fenv.h> is in libm, which the runtime does not load. */
#include "device/traps.h"

#include <xmmintrin.h>

enum { X87_MASKS = 0x3f, SSE_FLUSHES = 0x8040 };

struct traps traps_mask(void) {
  struct traps traps = {.sse = _mm_getcsr()};
  uint16_t control;
  __asm__ volatile("fnstcw %0" : "=m"(control));
  traps.were_unmasked =
      (traps.sse & (_MM_MASK_MASK | SSE_FLUSHES)) != _MM_MASK_MASK || (control & X87_MASKS) != X87_MASKS;
  if (traps.were_unmasked) {
    __asm__ volatile("fnstenv %0" : "=m"(traps.x87)); /* which masks as well as stores */
    _mm_setcsr((traps.sse | _MM_MASK_MASK) & ~SSE_FLUSHES);
  }
  return traps;
}

void traps_restore(const struct traps *traps) {
  if (!traps->were_unmasked)
    return;
  __asm__ volatile("fldenv %0" : : "m"(traps->x87));
  _mm_setcsr(traps->sse);
}
