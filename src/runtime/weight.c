#include "runtime/weight.h"

#include "link/ptx_object.h"

enum { MOST_LIGHT_TOKENS = 4000, NAME_AFTER_RESULT = 5 };

static bool is_label_before(const struct ptx_module *module, uint32_t first, uint32_t use) {
  for (uint32_t token = first; token < use; token++)
    if (ptx_is(module, token + 1, ":") && view_equal(ptx_text(module, token), ptx_text(module, use)))
      return true;
  return false;
}

static bool bypasses_cache(struct view word) {
  static const char *const prefixes[] = {"atom.", "red.", "ld.volatile", "st.volatile", "membar"};
  for (size_t i = 0; i < COUNT_OF(prefixes); i++)
    if (view_starts_with(word, prefixes[i]))
      return true;
  return false;
}

struct weight weight_of_kernel(const struct symbol *kernel) {
  const struct ptx_module *module = &kernel->object->ptx;
  struct ptx_range body = ptx_declaration_of(kernel)->body;
  struct weight weight = {.is_light = body.end - body.first <= MOST_LIGHT_TOKENS};
  for (uint32_t token = body.first; weight.is_light && token < body.end; token++) {
    struct view word = ptx_text(module, token);
    if (view_is(word, "call") || view_starts_with(word, "call.")) {
      bool reduces = view_starts_with(ptx_text(module, token + 1), "gpuld_reduce_");
      weight.is_light = reduces || view_starts_with(ptx_text(module, token + NAME_AFTER_RESULT), "gpuld_thread_");
      weight.reductions += reduces;
    } else if ((view_is(word, "bra") || view_is(word, "bra.uni")) && is_label_before(module, body.first, token + 1)) {
      weight.is_light = !weight.loops;
      weight.loops = true;
    } else {
      weight.is_light = !bypasses_cache(word);
    }
  }
  return weight;
}
