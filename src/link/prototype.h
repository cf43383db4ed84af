/* What a call passes, in a form that PTX and cubins can both give: the bytes in the result, then in each parameter, as
 * in `8(8, 4)` or `0()`. An aggregate passed by value is `[24]`. Anything smaller than 4 bytes travels as 4.
 *
 * A parameter's alignment above 4 decides its first register, so PTX gives that too: `[24 aligned to 8]`. A cubin does
 * not record it. */
#ifndef GPULD_LINK_PROTOTYPE_H
#define GPULD_LINK_PROTOTYPE_H

#include "format/ptx.h"

void prototype_of_ptx(struct buffer *text, const struct ptx_module *module, struct ptx_range results,
                      struct ptx_range parameters);
/* From a cubin's spelling (format/cubin.h). Adds nothing when it has a letter that is not known. */
void prototype_of_cubin(struct buffer *text, struct view spelling);
bool prototypes_agree_in_size(struct view a, struct view b);
/* Whether `longer` is `shorter` with an aggregate before its first parameter. */
bool prototype_adds_aggregate(struct view longer, struct view shorter);
/* Adds the PTX that declares a function, from `.func` to the last parenthesis. False for an empty prototype. */
bool prototype_declare(struct buffer *text, struct view name, struct view prototype);
/* Adds the PTX of a call through the register `pointer`, with arguments that are not set. */
void prototype_call(struct buffer *text, const char *pointer, struct view prototype);

#endif
