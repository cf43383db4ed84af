/* What CUDA adds to a link: cudart and the wraps of its calls (format/cudart.def), NVIDIA's device runtime, and the
 * host symbols that `nvcc -dlink` or a static link would have supplied (cuda_glue.h).
 *
 * The host linker fails without those symbols, before it has said which members of an archive it takes. So a trial gets
 * them for every object that it might take, and the last link only for those that the trial took. */
#ifndef GPULD_DRIVER_LINK_CUDA_LINK_H
#define GPULD_DRIVER_LINK_CUDA_LINK_H

#include "driver/command/options.h"
#include "driver/cuda/objects.h"
#include "driver/link/link_inputs.h"

/* Host code names another library's variable or kernel by its shadow or stub, which nvcc 13 hides on both sides. The
 * link defines one in its place, which the runtime resolves by name. */
struct stand_in {
  const struct device_symbol *symbol;
  const struct input *user;
};

struct cuda_link {
  bool links_cudart, is_static, has_cxx_library;
  size_t findings; /* grows whenever a survey changes what a trial gets */

  /* Of the inputs, taken or not. */
  bool wraps;
  bool objects_call_cudart;
  struct words ids;
  struct table *known;          /* ids, and pairs of a stand-in and its user */
  struct table *linked_already; /* the ids that an object from `nvcc -dlink` serves */
  VECTOR(struct stand_in) stand_ins;

  /* Of the latest trial. */
  struct cuda_objects taken;
  VECTOR(const struct device_symbol *) used_stand_ins;
  struct words private_names; /* host symbols that nvcc adds, and that no other library should see */
  bool trial_calls_cudart;
};

struct cuda_link cuda_link_start(const struct options *options);
/* Spares a trial, by noting what the objects on the command line are sure to need. */
MUST_CHECK struct error *cuda_link_foresee(struct cuda_link *cuda, const struct inputs *named);
MUST_CHECK struct error *cuda_link_survey(struct cuda_link *cuda, const struct inputs *inputs);
/* Notes what a trial took. Adds the needs of stand-ins to its symbols, and the device runtime to the inputs. */
MUST_CHECK struct error *cuda_link_take(struct cuda_link *cuda, struct inputs *inputs, const struct elf_file *trial,
                                        struct device_symbols *symbols);
/* Whether host code may pass another library's kernel or variable to cudart. */
bool cuda_link_needs_runtime(const struct cuda_link *cuda);
/* The same, or there may be CUDA objects, when no trial has succeeded. */
bool cuda_link_may_need_runtime(const struct cuda_link *cuda);
/* Refuses a cudart that is missing or too old, and objects that cannot be taken over. */
MUST_CHECK struct error *cuda_link_check(const struct cuda_link *cuda, const struct inputs *inputs);

/* The wraps go before any such operand, since an archive serves only the references made before it. */
bool cuda_link_names_cudart(const struct operand *operand);
MUST_CHECK struct error *cuda_link_add_wraps(const struct cuda_link *cuda, struct words *command);
/* For the end of the command, ahead of the toolkit's cudart. */
MUST_CHECK struct error *cuda_link_add_flags(const struct cuda_link *cuda, struct words *command);

#endif
