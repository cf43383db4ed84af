/* From release 21, clang keeps integers and reals in the same registers. Told to store the low bits of one that a real
 * instruction has set, CUDA 13.0's assembler stores its value converted to an integer. A `mov` makes it forget what
 * the register held, and costs no instruction. */
#include "driver/compile/narrow_stores.h"

#include "base/buffer.h"
#include "tool/pool.h"

/* For a line such as `st.global.b8 [%rd7+4], %rd4;`, gives `%rd4` and its width. Otherwise 0. */
static int wider_source(struct view line, struct view *source) {
  struct view rest = view_trim(line), operation, address;
  if (!view_starts_with(rest, "st.") || !view_split(&rest, '[', &operation) || !view_split(&rest, ',', &address) ||
      !view_split(&rest, ';', source))
    return 0;
  operation = view_trim(operation), *source = view_trim(*source);
  bool is_short = view_ends_with(operation, "8") || view_ends_with(operation, "16");
  if (view_starts_with(*source, "%rd"))
    return is_short || view_ends_with(operation, "32") ? 64 : 0;
  return is_short && view_starts_with(*source, "%r") && !view_starts_with(*source, "%rs") ? 32 : 0;
}

struct view narrow_stores_copy_first(struct view ptx) {
  struct buffer text = {0};
  for (struct view line, source; view_split(&ptx, '\n', &line);) {
    int width = wider_source(line, &source);
    if (width)
      buffer_printf(&text, "\t{ .reg .b%d %%low; mov.b%d %%low, %.*s; %.*s%%low; }", width, width,
                    VIEW_ARGUMENTS(source), (int)(source.data - line.data), line.data);
    else
      buffer_add_view(&text, line);
    buffer_add_string(&text, "\n");
  }
  return pool_keep(&text);
}
