#include "link/prototype.h"

#include <inttypes.h>

static void add_ptx_list(struct buffer *text, const struct ptx_module *module, struct ptx_range list) {
  uint64_t size = 0, count = 0;
  bool aggregate = false;
  for (uint32_t token = list.first; token < list.end; token++) {
    if (ptx_type_size(ptx_text(module, token)))
      size = ptx_type_size(ptx_text(module, token));
    else if (ptx_is(module, token, "["))
      aggregate = view_to_number(ptx_text(module, token + 1), &count);
    bool last = token + 1 == list.end;
    if (!last && !ptx_is(module, token, ","))
      continue;
    if (aggregate)
      buffer_printf(text, "[%" PRIu64 "]", size * count);
    else
      buffer_printf(text, "%" PRIu64, size < 4 ? 4 : size);
    buffer_add_string(text, last ? "" : ", ");
    aggregate = false;
  }
}

void prototype_of_ptx(struct buffer *text, const struct ptx_module *module, struct ptx_range results,
                      struct ptx_range parameters) {
  if (results.first == results.end)
    buffer_add_string(text, "0");
  add_ptx_list(text, module, results);
  buffer_add_string(text, "(");
  add_ptx_list(text, module, parameters);
  buffer_add_string(text, ")");
}
