#include "base/settings.h"

#include <stdlib.h>
#include <strings.h>

static bool find_prefixed(const char *prefix, const char *suffix, struct setting *setting) {
  snprintf(setting->name, sizeof setting->name, "%s%s", prefix, suffix);
  const char *value = getenv(setting->name);
  setting->value = view_trim(view_of_string(value ? value : ""));
  return setting->value.size > 0;
}

bool setting_find(const char *name, struct setting *setting) {
  return find_prefixed("", name, setting);
}

bool setting_find_nvidia(const char *suffix, struct setting *setting) {
  return find_prefixed("NVCOMPILER_ACC_", suffix, setting) || find_prefixed("NV_ACC_", suffix, setting) ||
         find_prefixed("PGI_ACC_", suffix, setting);
}

bool setting_is(const struct setting *setting, const char *word) {
  return setting->value.size == strlen(word) && strncasecmp(setting->value.data, word, setting->value.size) == 0;
}

static bool drop_last(struct view *view, char letter) {
  bool found = view->size && (view->data[view->size - 1] | ' ') == letter;
  view->size -= found;
  return found;
}

struct error *setting_number(const struct setting *setting, uint64_t *number) {
  struct view digits = setting->value;
  if (view_to_number(digits, number))
    return NULL;
  drop_last(&digits, 'b');
  unsigned shift = 0;
  for (unsigned i = 0; i < 4 && !shift; i++)
    if (drop_last(&digits, "kmgt"[i]))
      shift = 10 * (i + 1);
  if (!view_to_number(view_trim(digits), number) || __builtin_mul_overflow(*number, UINT64_C(1) << shift, number))
    return error_new(ERROR_USAGE, "%s=%.*s is not a number, or a size such as 64M", setting->name,
                     VIEW_ARGUMENTS(setting->value));
  return NULL;
}

struct error *setting_nvidia_number(const char *suffix, uint64_t *number) {
  struct setting setting;
  return setting_find_nvidia(suffix, &setting) ? setting_number(&setting, number) : NULL;
}

bool setting_disables(const char *optimisation) {
  struct setting setting;
  setting_find("GPULD_DISABLE", &setting);
  for (struct view name; view_split(&setting.value, ',', &name);)
    if (view_is(view_trim(name), optimisation))
      return true;
  return false;
}
