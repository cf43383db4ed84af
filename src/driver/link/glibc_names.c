#include "driver/link/glibc_names.h"

/* Types are sizes in bits. An argument is the number of a parameter, or `=` and a 64-bit constant. The last parameter
 * of a variadic function points to the rest of its arguments. */
static const struct forward {
  const char *name, *result, *parameters;
  const char *target, *arguments;
} forwards[] = {
    {"__assert_fail", NULL, "64 64 32 64", "__assertfail", "0 1 2 3 =1"},
    {"__errno_location", "64", "", "__errno", ""},
    {"__memcpy_chk", "64", "64 64 64 64", "memcpy", "0 1 2"},
    {"__memmove_chk", "64", "64 64 64 64", "memmove", "0 1 2"},
    {"__memset_chk", "64", "64 32 64 64", "memset", "0 1 2"},
    {"__printf_chk", "32", "32 64 64", "printf", "1 2"},
    {"__stack_chk_fail", NULL, "", "abort", ""},
    {"__strcpy_chk", "64", "64 64 64", "strcpy", "0 1"},
    {"__strncpy_chk", "64", "64 64 64 64", "strncpy", "0 1 2"},
};

static const char *signature(const char *result, const char *name, const struct words *types) {
  struct words list = {0};
  for (size_t i = 0; i < types->count; i++)
    POOL_PUSH(&list, text_format(".param .u%s %%in_ar%zu", types->items[i], i));
  return text_format(".func %s%s%s", result ? text_format("(.param .u%s %%value_out) ", result) : "", name,
                     list.count ? text_format(" (%s)", words_join(&list, ", ")) : "");
}

static const char *define(const struct forward *forward) {
  struct words parameters = {0}, arguments = {0}, types = {0}, names = {0};
  struct buffer body = {0};
  words_add_split(&parameters, forward->parameters, ' ');
  words_add_split(&arguments, forward->arguments, ' ');
  for (size_t i = 0; i < arguments.count; i++) {
    const char *argument = arguments.items[i], *constant = text_after(argument, "=");
    const char *type = constant ? "64" : parameters.items[argument[0] - '0'];
    if (!constant)
      buffer_printf(&body, ".reg .u%s %%r%s;\nld.param.u%s %%r%s,[%%in_ar%s];\n", type, argument, type, argument,
                    argument);
    buffer_printf(&body, ".param .u%s %%out_arg%zu;\nst.param.u%s [%%out_arg%zu],%s%s;\n", type, i, type, i,
                  constant ? "" : "%r", constant ? constant : argument);
    POOL_PUSH(&types, type);
    POOL_PUSH(&names, text_format("%%out_arg%zu", i));
  }
  const char *result = forward->result, *list = names.count ? text_format(",(%s)", words_join(&names, ",")) : "";
  if (result)
    buffer_printf(&body,
                  ".param .u%1$s %%value_in;\n.reg .u%1$s %%value;\ncall (%%value_in),%2$s%3$s;\n"
                  "ld.param.u%1$s %%value,[%%value_in];\nst.param.u%1$s [%%value_out],%%value;\n",
                  result, forward->target, list);
  else
    buffer_printf(&body, "call %s%s;\n", forward->target, list);
  return text_format(".version 6.0\n.target sm_30\n.address_size 64\n.extern %s;\n.visible %s\n{\n%sret;\n}\n",
                     signature(result, forward->target, &types), signature(result, forward->name, &parameters),
                     pool_keep(&body).data);
}

const char *glibc_name_define(const char *name) {
  for (size_t i = 0; i < COUNT_OF(forwards); i++)
    if (text_is(name, forwards[i].name))
      return define(&forwards[i]);
  return NULL;
}
