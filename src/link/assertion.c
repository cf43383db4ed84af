#include "link/assertion.h"

#include "link/state.h"

#include <stddef.h>

#define DRIVERS "__assertfail"
#define STAND_IN ASSERTION_STAND_IN
#define STATE "gpuld_assertion_state"
#define PARAMETERS                                                                                                     \
  "(.param .b64 condition, .param .b64 file, .param .b32 line, .param .b64 function, .param .b64 letter_size)"

static bool is_drivers(const struct member *member, const struct symbol *symbol) {
  return symbol && view_is(symbol->name, DRIVERS) && !member_target(member, symbol);
}

struct view cuda_member_name(const struct plan *plan, const struct member *member, const struct symbol *symbol) {
  return is_drivers(member, symbol) ? view_of_string(STAND_IN) : member_name(plan, member, symbol);
}

bool plan_has_cuda_assertions(const struct plan *plan) {
  VECTOR_EACH (struct member *, member, &plan->members) {
    const struct object *object = (*member)->object;
    if (object->format != FORMAT_OWN_PTX && is_drivers(*member, object_symbol(object, view_of_string(DRIVERS))))
      return true;
  }
  return false;
}

/* These three add the code that writes at %at, and stops at %end. */
static void write_literal(struct buffer *text, const char *literal) {
  for (; *literal; literal++)
    buffer_printf(text, "setp.lt.u64 %%p, %%at, %%end; @%%p st.u8 [%%at], %d; @%%p add.u64 %%at, %%at, 1;\n", *literal);
}

static void write_string(struct buffer *text, const char *parameter) {
  buffer_printf(text,
                "mov.u64 %%from, %%%1$s; setp.eq.u64 %%p, %%from, 0; @%%p bra after_%1$s;\n"
                "next_%1$s: ld.u8 %%letter, [%%from]; setp.eq.u32 %%p, %%letter, 0; @%%p bra after_%1$s;\n"
                "setp.ge.u64 %%p, %%at, %%end; @%%p bra after_%1$s;\n"
                "st.u8 [%%at], %%letter; add.u64 %%at, %%at, 1; add.u64 %%from, %%from, 1; bra next_%1$s;\n"
                "after_%1$s:\n",
                parameter);
}

static void write_line(struct buffer *text) {
  buffer_add_string(text, "mov.u32 %unit, 1;\n"
                          "grow: div.u32 %letter, %line, %unit; setp.ge.u32 %p, %letter, 10;\n"
                          "@%p mul.lo.u32 %unit, %unit, 10; @%p bra grow;\n"
                          "digit: div.u32 %letter, %line, %unit; rem.u32 %letter, %letter, 10;\n"
                          "add.u32 %letter, %letter, 48;\n"
                          "setp.lt.u64 %p, %at, %end; @%p st.u8 [%at], %letter; @%p add.u64 %at, %at, 1;\n"
                          "div.u32 %unit, %unit, 10; setp.ne.u32 %p, %unit, 0; @%p bra digit;\n");
}

/* The first thread writes. The others wait for it, since the driver's function ends the kernel. */
void assertion_define(struct buffer *text) {
  buffer_add_string(text, ".version 7.0\n.target sm_70\n.address_size 64\n.extern .func " DRIVERS PARAMETERS ";\n");
  state_define(text, STATE);
  buffer_printf(text,
                ".visible .func " STAND_IN PARAMETERS " {\n"
                ".reg .pred %%p; .reg .u32 %%line, %%unit, %%letter;\n"
                ".reg .u64 %%at, %%end, %%from, %%condition, %%file, %%function, %%size;\n"
                "ld.param.u64 %%condition, [condition]; ld.param.u64 %%file, [file]; ld.param.u32 %%line, [line];\n"
                "ld.param.u64 %%function, [function]; ld.param.u64 %%size, [letter_size];\n"
                "atom.global.exch.b32 %%letter, [" STATE "+%zu], 1; setp.ne.u32 %%p, %%letter, 0; @%%p bra waiting;\n"
                "ld.volatile.global.u64 %%at, [" STATE "+%zu]; add.u64 %%at, %%at, %zu; add.u64 %%end, %%at, %d;\n",
                offsetof(struct image_state, is_claimed), offsetof(struct image_state, report),
                offsetof(struct failure_report, message), FAILURE_MESSAGE_SIZE - 1);
  write_string(text, "file");
  write_literal(text, ":");
  write_line(text);
  write_literal(text, ": ");
  write_string(text, "function");
  write_literal(text, ": Assertion `");
  write_string(text, "condition");
  write_literal(text, "' failed");
  buffer_printf(text,
                "st.u8 [%%at], 0; membar.sys; st.volatile.global.u32 [" STATE "+%1$zu], 1; bra failing;\n"
                "waiting: nanosleep.u32 1000; ld.volatile.global.u32 %%letter, [" STATE "+%1$zu];\n"
                "setp.eq.u32 %%p, %%letter, 0; @%%p bra waiting;\n"
                "failing: { .param .b64 a; .param .b64 b; .param .b32 c; .param .b64 d; .param .b64 e;\n"
                "st.param.b64 [a], %%condition; st.param.b64 [b], %%file; st.param.b32 [c], %%line;\n"
                "st.param.b64 [d], %%function; st.param.b64 [e], %%size; call " DRIVERS ", (a, b, c, d, e); }\n"
                "ret;\n}\n",
                offsetof(struct image_state, is_reported));
}
