/* Plain code keeps its variables in local memory, where an atomic instruction faults. OpenMP allows `atomic` on any
 * variable, and in a flat kernel even a team's variables are local. No other thread can reach those, so such an address
 * gets an ordinary load and store. */
#include "driver/compile/rewrite.h"

enum { MOST_OPERANDS = 4 };

static const char guarded[] = "{\n"
                              ".reg .u64 %%at;\n"
                              ".reg .pred %%own, %%same;\n"
                              ".reg .%1$s %%old, %%new;\n"
                              "add.u64 %%at,%2$s,%3$s;\n"
                              "isspacep.local %%own,%%at;\n"
                              "@!%%own %4$s\n"
                              "@%%own ld.%1$s %%old,[%%at];\n"
                              "%5$s\n"
                              "@%%own st.%1$s [%%at],%%new;\n"
                              "%6$s"
                              "}";

/* Of `atom.OPERATION.TYPE result,[address],value[,value]`, up to the semicolon. Returns how many there are. */
static size_t read_operands(const struct ptx_module *module, uint32_t *token,
                            struct ptx_range operands[MOST_OPERANDS]) {
  size_t count = 0;
  while (count < MOST_OPERANDS && !ptx_is(module, *token, ";")) {
    operands[count].first = ++*token;
    while (*token < module->tokens.count && !ptx_is(module, *token, ",") && !ptx_is(module, *token, ";"))
      ++*token;
    operands[count++].end = *token;
  }
  return count;
}

static const char *text_of(const struct ptx_module *module, struct ptx_range range) {
  return text_of_view(ptx_range_text(module, range));
}

static void guard(struct ptx_writer *writer, uint32_t first) {
  const struct ptx_module *module = writer->module;
  struct words parts = {0};
  struct ptx_range operands[MOST_OPERANDS] = {{0}};
  uint32_t last = first;
  words_add_split(&parts, text_of_view(ptx_text(module, first)), '.');
  /* An instruction that names a memory space has more parts. */
  if (parts.count != 3 || read_operands(module, &last, operands) < 3 ||
      !view_starts_with(ptx_text(module, operands[1].first + 1), "%"))
    return;
  const char *operation = parts.items[1], *type = parts.items[2];
  const char *result = text_of(module, operands[0]), *value = text_of(module, operands[2]);
  const char *change = text_is(operation, "exch") ? text_format("mov.%s %%new,%s;", type, value)
                       : text_is(operation, "cas")
                           ? text_format("setp.eq.%s %%same,%%old,%s;\nselp.%s %%new,%s,%%old,%%same;", type, value,
                                         type, text_of(module, operands[3]))
                           : text_format("%s.%s %%new,%%old,%s;", operation, type, value);
  struct ptx_range offset = {operands[1].first + 3, operands[1].end - 1}, all = {first, last + 1};
  buffer_printf(ptx_replace(writer, all), guarded, type, text_of_view(ptx_text(module, operands[1].first + 1)),
                offset.first < offset.end ? text_of(module, offset) : "0", text_of(module, all), change,
                text_is(result, "_") ? "" : text_format("@%%own mov.%s %s,%%old;\n", type, result));
}

void rewrite_local_atomics(struct ptx_writer *writer, const struct rewrite_plan *plan) {
  const struct ptx_module *module = writer->module;
  for (uint32_t token = 2; plan->shared_variables && token < module->tokens.count; token++) {
    bool predicated = ptx_is(module, token - 2, "@") || ptx_is(module, token - 2, "!");
    if (view_starts_with(ptx_text(module, token), "atom.") && !predicated)
      guard(writer, token);
  }
}
