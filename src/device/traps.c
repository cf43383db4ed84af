/* <fenv.h> is in libm, which the runtime does not load. */
#include "device/traps.h"

#include <xmmintrin.h>

enum { X87_MASKS = 0x3f, SSE_FLUSHES = 0x8040 };

struct traps traps_mask(void) {
  uint32_t sse = _mm_getcsr();
  uint16_t control;
  __asm__ volatile("fnstcw %0" : "=m"(control));
  if ((sse & (_MM_MASK_MASK | SSE_FLUSHES)) == _MM_MASK_MASK && (control & X87_MASKS) == X87_MASKS)
    return (struct traps){0};
  struct traps traps = {.were_unmasked = true, .sse = sse};
  __asm__ volatile("fnstenv %0" : "=m"(traps.x87)); /* which masks as well as stores */
  _mm_setcsr((sse | _MM_MASK_MASK) & ~SSE_FLUSHES);
  return traps;
}

void traps_restore(const struct traps *traps) {
  if (!traps->were_unmasked)
    return;
  __asm__ volatile("fldenv %0" : : "m"(traps->x87));
  _mm_setcsr(traps->sse);
}
