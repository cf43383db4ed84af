/* Rewrites of GCC's PTX. Each is one pass over the tokens that changes exactly the pattern it knows and leaves anything
 * else alone. Naming one in GPULD_DISABLE turns it off, to find which one a fault or a speed comes from. */
#ifndef GPULD_DRIVER_COMPILE_REWRITE_H
#define GPULD_DRIVER_COMPILE_REWRITE_H

#include "format/manifest.h"
#include "format/ptx.h"
#include "tool/pool.h"

struct planned_kernel {
  struct kernel_entry entry; /* the rewrites add to its flags */
  uint32_t notes;            /* enum kernel_note_flag */
  bool is_flat;              /* a target region, in the plain flavour */
};

struct rewrite_plan {
  unsigned sm, ptx_version;
  bool approximate, never_fuse, flush_to_zero;
  bool is_openmp;                       /* the flavour */
  const struct table *shared_variables; /* only for a twin: those that it shares with its first object */
  VECTOR(struct planned_kernel *) kernels;
  struct table *kernels_by_name;
  /* Only for a member of GCC's device libraries: the names that the library being linked defines already. */
  const struct table *taken_names;
};

/* Replaces the text with the result of every rewrite that applies. */
MUST_CHECK struct error *rewrite_ptx(const struct rewrite_plan *plan, struct view *text);
/* Adds the names in GPULD_DISABLE that the plugin must hear of. An unknown name is an error. */
MUST_CHECK struct error *rewrite_disabled_in_plugin(struct words *names);

void rewrite_arguments(struct ptx_writer *writer, const struct rewrite_plan *plan);
void rewrite_arithmetic(struct ptx_writer *writer, const struct rewrite_plan *plan);
void rewrite_broadcasts(struct ptx_writer *writer, const struct rewrite_plan *plan);
void rewrite_by_value(struct ptx_writer *writer, const struct rewrite_plan *plan);
void rewrite_constants(struct ptx_writer *writer, const struct rewrite_plan *plan);
void rewrite_float_parameters(struct ptx_writer *writer, const struct rewrite_plan *plan);
void rewrite_gangs(struct ptx_writer *writer, const struct rewrite_plan *plan);
void rewrite_helpers(struct ptx_writer *writer, const struct rewrite_plan *plan);
void rewrite_low_latency_pool(struct ptx_writer *writer, const struct rewrite_plan *plan);
void rewrite_math(struct ptx_writer *writer, const struct rewrite_plan *plan);
void rewrite_matmul(struct ptx_writer *writer, const struct rewrite_plan *plan);
void rewrite_stack_guard(struct ptx_writer *writer, const struct rewrite_plan *plan);
void rewrite_local_atomics(struct ptx_writer *writer, const struct rewrite_plan *plan);
void rewrite_openmp(struct ptx_writer *writer, const struct rewrite_plan *plan);
void rewrite_simd_stacks(struct ptx_writer *writer, const struct rewrite_plan *plan);
void rewrite_team_heap(struct ptx_writer *writer, const struct rewrite_plan *plan);
void rewrite_twin_literals(struct ptx_writer *writer, const struct rewrite_plan *plan);
void rewrite_support(struct ptx_writer *writer, const struct rewrite_plan *plan);
void rewrite_target(struct ptx_writer *writer, const struct rewrite_plan *plan);

/* Whether the tokens from `first` on are the words of `pattern`, in which `*` stands for any one token. */
bool tokens_match(const struct ptx_module *module, size_t first, const char *pattern);

#endif
