#include "driver/compile/switches.h"

#include "base/settings.h"

#define PLUGIN_SWITCHES                                                                                                \
  "by-value native-atomics constant-loads prefetches trip-counts flat-nests deferred-waits ascending-loops"
#define RUNTIME_SWITCHES "compiling-ahead near-memory staged-copies"

static struct error *check_names(void) {
  struct words known = {0};
  words_add_split(&known, PLUGIN_SWITCHES " " RUNTIME_SWITCHES, ' ');
  struct setting list = {0}, item = {0};
  setting_find("GPULD_DISABLE", &list);
  while (view_split(&list.value, ',', &item.value)) {
    item.value = view_trim(item.value);
    bool is_known = !item.value.size;
    VECTOR_EACH (const char *, name, &known)
      is_known |= setting_is(&item, *name);
    if (!is_known)
      return error_note(error_new(ERROR_USAGE, "GPULD_DISABLE has the unknown name `%.*s`", VIEW_ARGUMENTS(item.value)),
                        "fix", "choose among %s", words_join(&known, ", "));
  }
  return NULL;
}

struct error *switches_for_plugin(struct words *names) {
  struct words switches = {0};
  words_add_split(&switches, PLUGIN_SWITCHES, ' ');
  VECTOR_EACH (const char *, name, &switches)
    if (setting_disables(*name))
      POOL_PUSH(names, *name);
  return check_names();
}
