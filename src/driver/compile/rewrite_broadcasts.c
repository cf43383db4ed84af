/* Lets every lane run the start of a kernel. GCC has lane 0 load the arguments, and then shuffles each value to the
 * others, which costs a register for each and hides that they are constants. While the code only computes, and does not
 * ask which lane runs it, all lanes get the same values by themselves. */
#include "driver/compile/rewrite.h"

enum { WARP_SIZE = 32 };

#define LANE_TEST "{ .reg .u32 %x ; mov.u32 %x , %tid.x ; setp.ne.u32 * , %x , 0 ; }"
enum { LANE_TEST_PREDICATE = 11, LANE_TEST_TOKENS = 18 };

static const char *const computations[] = {
    "abs.",   "add.",   "and.",   "bar.warp.sync", "cvt.",  "cvta.", "div.", "fma.", "ld.f", "ld.s8",
    "ld.s16", "ld.s32", "ld.s64", "ld.u",          "mad.",  "max.",  "min.", "mov.", "mul.", "neg.",
    "not.",   "or.",    "rem.",   "selp.",         "setp.", "shl.",  "shr.", "sub.", "xor."};

static uint32_t next_statement(const struct ptx_module *module, uint32_t token, uint32_t end) {
  while (token < end && !ptx_is(module, token, ";") && !ptx_is(module, token, ":"))
    token++;
  return token + 1;
}

static bool is_broadcast(const struct ptx_module *module, uint32_t token) {
  return tokens_match(module, token, "shfl.sync.idx.b32 * , * , 0 , 31 , 0xffffffff ;") &&
         view_equal(ptx_text(module, token + 1), ptx_text(module, token + 3));
}

/* Only GCC's numbered registers and the argument are known to be the same in each lane. */
static bool is_uniform(const struct ptx_module *module, uint32_t first, uint32_t end) {
  bool computes = false;
  for (size_t i = 0; i < COUNT_OF(computations); i++)
    computes |= view_starts_with(ptx_text(module, first), computations[i]);
  for (uint32_t token = first; computes && token < end; token++) {
    struct view word = ptx_text(module, token);
    computes = !view_starts_with(word, "%") || view_starts_with(word, "%r") || view_is(word, "%ar0");
  }
  return computes || is_broadcast(module, first);
}

static bool skips_other_lanes(const struct ptx_module *module, uint32_t token, struct view predicate) {
  return tokens_match(module, token, "@ * bra * ;") && view_equal(ptx_text(module, token + 1), predicate);
}

/* `.loc` has no semicolon. */
static uint32_t skip_locations(const struct ptx_module *module, uint32_t token) {
  while (ptx_is(module, token, ".loc"))
    token += 4;
  return token;
}

/* The end of the uniform code from `first` on, at a place that all lanes reach. */
static uint32_t uniform_end(const struct ptx_module *module, struct ptx_range code, struct view predicate) {
  uint32_t reached = code.first;
  struct view rejoin = {0};
  for (uint32_t token = code.first, next; (token = skip_locations(module, token)) < code.end; token = next) {
    next = next_statement(module, token, code.end);
    if (!rejoin.size && skips_other_lanes(module, token, predicate))
      rejoin = ptx_text(module, token + 3);
    else if (rejoin.size && view_equal(ptx_text(module, token), rejoin))
      rejoin.size = 0;
    else if (!is_uniform(module, token, next))
      break;
    if (!rejoin.size)
      reached = next;
  }
  return reached;
}

static void share_start(struct ptx_writer *writer, struct ptx_range body) {
  const struct ptx_module *module = writer->module;
  uint32_t test = body.first;
  for (; test < body.end && !tokens_match(module, test, LANE_TEST); test++)
    if (ptx_is(module, test, "bra") || ptx_is(module, test, "%frame"))
      return;
  struct view predicate = ptx_text(module, test + LANE_TEST_PREDICATE);
  uint32_t first = test + LANE_TEST_TOKENS, end = uniform_end(module, (struct ptx_range){first, body.end}, predicate);
  for (uint32_t token = first, next; (token = skip_locations(module, token)) < end; token = next) {
    next = next_statement(module, token, end);
    if (skips_other_lanes(module, token, predicate) || is_broadcast(module, token))
      ptx_replace(writer, (struct ptx_range){token, next});
  }
}

void rewrite_broadcasts(struct ptx_writer *writer, const struct rewrite_plan *plan) {
  VECTOR_EACH (const struct ptx_declaration, declaration, &writer->module->declarations) {
    const struct planned_kernel *kernel = table_get(plan->kernels_by_name, declaration->name);
    if (kernel && declaration->defines && !plan->is_openmp && kernel->entry.dimensions[DIMENSION_WORKER] == 1 &&
        kernel->entry.dimensions[DIMENSION_VECTOR] == WARP_SIZE)
      share_start(writer, declaration->body);
  }
}
