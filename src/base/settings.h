/* Settings in the environment. Values ignore case and surrounding spaces; an empty one counts as unset. */
#ifndef GPULD_BASE_SETTINGS_H
#define GPULD_BASE_SETTINGS_H

#include "base/error.h"
#include "base/view.h"

struct setting {
  char name[64]; /* as the user spelled it, for messages */
  struct view value;
};

bool setting_find(const char *name, struct setting *setting);
/* Looks under each prefix that NVIDIA's compilers have used, newest first. */
bool setting_find_nvidia(const char *suffix, struct setting *setting);
bool setting_is(const struct setting *setting, const char *word);
/* A number, or a size such as 64M, 64MB or 2G. */
MUST_CHECK struct error *setting_number(const struct setting *setting, uint64_t *number);
/* Leaves `number` alone when the setting is unset. */
MUST_CHECK struct error *setting_nvidia_number(const char *suffix, uint64_t *number);
/* Whether GPULD_DISABLE, a list separated by commas, names an optimisation. */
bool setting_disables(const char *optimisation);

#endif
