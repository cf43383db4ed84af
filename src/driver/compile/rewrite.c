#include "driver/compile/rewrite.h"

#include "base/settings.h"

#define PLUGIN_SWITCHES "by-value native-atomics constant-loads trip-counts flat-nests ascending-loops"
#define RUNTIME_SWITCHES "flat-kernels near-memory staged-copies"

enum audience { USER_CODE = 1 << 0, SUPPORT_CODE = 1 << 1 };

/* In order: gangs are packed before helpers add code of their own, and helpers take parameters as GCC passes them. */
static const struct {
  const char *name; /* null when the result would be wrong without it */
  void (*run)(struct ptx_writer *writer, const struct rewrite_plan *plan);
  unsigned audience;
} rewrites[] = {
    {NULL, rewrite_support, SUPPORT_CODE},
    {NULL, rewrite_target, USER_CODE | SUPPORT_CODE},
    {"team-heap", rewrite_team_heap, SUPPORT_CODE},
    {NULL, rewrite_low_latency_pool, SUPPORT_CODE},
    {NULL, rewrite_openmp, USER_CODE},
    {NULL, rewrite_simd_stacks, USER_CODE},
    {NULL, rewrite_twin_literals, USER_CODE},
    {NULL, rewrite_local_atomics, USER_CODE},
    {"by-value", rewrite_by_value, USER_CODE},
    {"uniform-start", rewrite_broadcasts, USER_CODE},
    {"constant-arguments", rewrite_arguments, USER_CODE},
    {"pack-gangs", rewrite_gangs, USER_CODE},
    {NULL, rewrite_helpers, USER_CODE},
    {"native-math", rewrite_math, USER_CODE},
    {NULL, rewrite_matmul, USER_CODE},
    {NULL, rewrite_stack_guard, USER_CODE},
    {NULL, rewrite_arithmetic, USER_CODE},
    {"float-parameters", rewrite_float_parameters, USER_CODE | SUPPORT_CODE},
    {"global-constants", rewrite_constants, USER_CODE | SUPPORT_CODE},
};

static struct error *check_switches(void) {
  struct words known = {0};
  words_add_split(&known, PLUGIN_SWITCHES " " RUNTIME_SWITCHES, ' ');
  for (size_t i = 0; i < COUNT_OF(rewrites); i++)
    if (rewrites[i].name && !text_is_among(rewrites[i].name, PLUGIN_SWITCHES))
      POOL_PUSH(&known, rewrites[i].name);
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

struct error *rewrite_disabled_in_plugin(struct words *names) {
  struct words switches = {0};
  words_add_split(&switches, PLUGIN_SWITCHES, ' ');
  VECTOR_EACH (const char *, name, &switches)
    if (setting_disables(*name))
      POOL_PUSH(names, *name);
  return check_switches();
}

struct error *rewrite_ptx(const struct rewrite_plan *plan, struct view *text) {
  unsigned audience = plan->taken_names ? SUPPORT_CODE : USER_CODE;
  struct buffer latest = {0};
  struct error *error = NULL;
  for (size_t i = 0; i < COUNT_OF(rewrites) && !error; i++) {
    if (!(rewrites[i].audience & audience) || (rewrites[i].name && setting_disables(rewrites[i].name)))
      continue;
    struct ptx_module module;
    struct buffer output = {0};
    struct ptx_writer writer = {.module = &module, .output = &output};
    if (!(error = ptx_parse(*text, &module))) {
      rewrites[i].run(&writer, plan);
      ptx_finish(&writer);
      error = buffer_check(&output);
    }
    ptx_free(&module);
    buffer_free(&latest);
    latest = output;
    *text = buffer_view(&latest);
  }
  *text = pool_keep(&latest);
  return error;
}

bool tokens_match(const struct ptx_module *module, size_t first, const char *pattern) {
  for (struct view rest = view_of_string(pattern), word; view_split(&rest, ' ', &word); first++)
    if (!view_is(word, "*") && !view_equal(word, ptx_text(module, first)))
      return false;
  return true;
}
