/* The names that device code may leave undefined, because the GPU's driver or the device linker supplies them. */
#ifndef GPULD_FORMAT_SUPPLIED_H
#define GPULD_FORMAT_SUPPLIED_H

#include "base/view.h"
#include "format/failure.h"

/* As an image spells it. */
static inline struct view supplied_name(struct view name) {
  if (view_starts_with(name, DRIVER_CALL_PREFIX))
    view_skip(&name, strlen(DRIVER_CALL_PREFIX));
  return name;
}

static inline bool name_is_supplied(struct view name) {
  static const char *const names[] = {"vprintf",      "vfprintf",  "malloc",          "free",
                                      "__assertfail", "__profile", IMAGE_STATE_SYMBOL};
  for (size_t i = 0; i < COUNT_OF(names); i++)
    if (view_is(supplied_name(name), names[i]))
      return true;
  return view_starts_with(name, "__cuda_syscall");
}

#endif
