#include "driver/rewrite.h"

#define PLUGIN_SWITCHES "by-value atomic-reductions trip-counts"

enum audience { USER_CODE = 1 << 0, SUPPORT_CODE = 1 << 1 };

/* In order: gangs are packed before helpers add code of their own, and helpers take parameters as GCC passes them. */
static const struct {
  const char *name; /* null when the result would be wrong without it */
  void (*run)(struct ptx_writer *writer, const struct rewrite_plan *plan);
  unsigned audience;
} rewrites[] = {
    {NULL, rewrite_support, SUPPORT_CODE},
    {NULL, rewrite_target, USER_CODE | SUPPORT_CODE},
    {"by-value", rewrite_by_value, USER_CODE},
    {"pack-gangs", rewrite_gangs, USER_CODE},
    {NULL, rewrite_helpers, USER_CODE},
    {NULL, rewrite_arithmetic, USER_CODE},
    {"float-parameters", rewrite_float_parameters, USER_CODE | SUPPORT_CODE},
    {"global-constants", rewrite_constants, USER_CODE | SUPPORT_CODE},
};

static struct words disabled_names(void) {
  struct words names = {0};
  words_add_split(&names, getenv("GPULD_DISABLE") ? getenv("GPULD_DISABLE") : "", ',');
  return names;
}

struct error *rewrite_disabled_in_plugin(struct words *names) {
  struct words disabled = disabled_names(), switches = {0};
  words_add_split(&switches, PLUGIN_SWITCHES, ' ');
  for (size_t i = 0; i < COUNT_OF(rewrites); i++)
    if (rewrites[i].name && !text_is_among(rewrites[i].name, PLUGIN_SWITCHES))
      POOL_PUSH(&switches, rewrites[i].name);
  VECTOR_EACH (const char *, name, &disabled) {
    if (!text_is_among(*name, words_join(&switches, " ")))
      return error_note(error_new(ERROR_USAGE, "GPULD_DISABLE has the unknown name `%s`", *name), "fix",
                        "choose among %s", words_join(&switches, ", "));
    if (text_is_among(*name, PLUGIN_SWITCHES))
      POOL_PUSH(names, *name);
  }
  return NULL;
}

struct error *rewrite_ptx(const struct rewrite_plan *plan, struct view *text) {
  struct words names = disabled_names();
  const char *disabled = words_join(&names, " ");
  unsigned audience = plan->taken_names ? SUPPORT_CODE : USER_CODE;
  struct buffer latest = {0};
  struct error *error = NULL;
  for (size_t i = 0; i < COUNT_OF(rewrites) && !error; i++) {
    if (!(rewrites[i].audience & audience) || (rewrites[i].name && text_is_among(rewrites[i].name, disabled)))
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
