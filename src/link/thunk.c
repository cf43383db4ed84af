/* GCC passes and returns only scalars; anything else goes by address. */
#include "link/thunk.h"

#include "link/ptx_object.h"

/* Each parameter is `.param TYPE NAME`, and a comma. */
enum { PARAMETER_TOKENS = 4 };

static const char choose_lanes[] = "mov.u32 %%warp,%%tid.y;\n"
                                   "mov.u64 %%slot,%.*s;\n"
                                   "mad.wide.u32 %%slot,%%warp,4,%%slot;\n"
                                   "ld.shared.u32 %%mask,[%%slot];\n"
                                   "setp.eq.u32 %%as_one,%%mask,0;\n"
                                   "mov.u32 %%lane,%%laneid;\n"
                                   "setp.ne.and.u32 %%idle,%%lane,0,%%as_one;\n"
                                   "@%%as_one bar.warp.sync 0xffffffff;\n"
                                   "@%%idle bra $called;\n";

#define BROADCAST(value) "@%as_one shfl.sync.idx.b32 " value "," value ",0,31,0xffffffff;\n"

static void write_call(struct buffer *text, const struct ptx_module *module, const struct ptx_declaration *declaration,
                       struct view name, struct view result_type) {
  struct ptx_range parameters = declaration->parameters;
  buffer_add_string(text, "{\n");
  for (uint32_t token = parameters.first; token < parameters.end; token += PARAMETER_TOKENS) {
    struct view type = ptx_text(module, token + 1);
    unsigned bits = 8 * ptx_type_size(type), number = token - parameters.first;
    buffer_printf(text, ".reg .b%u %%value%u;\n.param %.*s %%passed%u;\n", bits, number, VIEW_ARGUMENTS(type), number);
    buffer_printf(text, "ld.param.b%u %%value%u,[%.*s];\n", bits, number, VIEW_ARGUMENTS(ptx_text(module, token + 2)));
  }
  for (uint32_t token = parameters.first; token < parameters.end; token += PARAMETER_TOKENS)
    buffer_printf(text, "st.param.b%u [%%passed%u],%%value%u;\n", 8 * ptx_type_size(ptx_text(module, token + 1)),
                  token - parameters.first, token - parameters.first);
  if (result_type.size)
    buffer_printf(text, ".param %.*s %%returned;\n", VIEW_ARGUMENTS(result_type));
  buffer_printf(text, "call %s%.*s,(", result_type.size ? "(%returned)," : "", VIEW_ARGUMENTS(name));
  for (uint32_t token = parameters.first; token < parameters.end; token += PARAMETER_TOKENS)
    buffer_printf(text, "%s%%passed%u", token > parameters.first ? "," : "", token - parameters.first);
  buffer_add_string(text, ");\n");
  if (result_type.size)
    buffer_printf(text, "ld.param.b%u %%result,[%%returned];\n", 8 * ptx_type_size(result_type));
  buffer_add_string(text, "}\n");
}

void thunk_write(struct buffer *text, const struct symbol *function, struct view name, struct view masks, bool whole) {
  const struct ptx_module *module = &function->object->ptx;
  const struct ptx_declaration *declaration = ptx_declaration_of(function);
  struct ptx_range results = declaration->results, parameters = declaration->parameters;
  struct view none = view_of("", 0), type = results.first < results.end ? ptx_text(module, results.first + 1) : none;
  unsigned bits = 8 * ptx_type_size(type);
  buffer_add_string(text, ".func ");
  if (bits)
    buffer_printf(text, "(.param %.*s %%out) ", VIEW_ARGUMENTS(type));
  buffer_printf(text, "%.*s" THUNK_SUFFIX " (%.*s)%s\n", VIEW_ARGUMENTS(name),
                VIEW_ARGUMENTS(parameters.first < parameters.end ? ptx_range_text(module, parameters) : none),
                whole ? "" : ";");
  if (!whole)
    return;
  buffer_add_string(text,
                    "{\n.reg .u32 %warp, %mask, %lane, %low, %high;\n.reg .u64 %slot;\n.reg .pred %as_one, %idle;\n");
  if (bits)
    buffer_printf(text, ".reg .b%u %%result;\nmov.b%u %%result,0;\n", bits, bits);
  buffer_printf(text, choose_lanes, VIEW_ARGUMENTS(masks));
  write_call(text, module, declaration, name, type);
  buffer_add_string(text, "$called:\n@%as_one bar.warp.sync 0xffffffff;\n");
  if (bits == 64)
    buffer_add_string(text, "mov.b64 {%low,%high},%result;\n" BROADCAST("%low")
                                BROADCAST("%high") "mov.b64 %result,{%low,%high};\n");
  else if (bits == 32)
    buffer_add_string(text, BROADCAST("%result"));
  else if (bits)
    buffer_add_string(text, "cvt.u32.u16 %low,%result;\n" BROADCAST("%low") "cvt.u16.u32 %result,%low;\n");
  if (bits)
    buffer_printf(text, "st.param.b%u [%%out],%%result;\n", bits);
  buffer_add_string(text, "ret;\n}\n");
}
