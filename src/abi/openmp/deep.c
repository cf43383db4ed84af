/* The allocatable components that go with a variable, for a GCC that does not list them. Each is a directive of its
 * own, as in abi/openacc/deep.c. */
#include "abi/openmp/thread.h"
#include "map/members.h"

enum { ALIGNMENT_BITS = 4 };

static void act(const struct member_part *part, void *device) {
  bool enters = part->step == MEMBER_ENTERS, leaves = part->step == MEMBER_LEAVES;
  void *addresses[] = {part->host, part->pointer, part->pointer};
  size_t sizes[] = {part->size, part->pointer_size, 0};
  unsigned short kinds[] = {part->kind | ALIGNMENT_BITS << 8, MAP_KIND_TO_PSET,
                            enters                          ? MAP_KIND_ATTACH
                            : part->kind == MAP_KIND_DELETE ? MAP_KIND_FORCE_DETACH
                                                            : MAP_KIND_DETACH};
  struct openmp_directive directive = {.device = *(int *)device,
                                       .count = part->pointer && (enters || leaves) ? 3 : 1,
                                       .addresses = addresses,
                                       .sizes = sizes,
                                       .kinds = kinds};
  (enters ? gpuld_omp_enter_data : leaves ? gpuld_omp_exit_data : gpuld_omp_update)(&directive);
}

int gpuld_omp_deep(int action, int kind, void *host, size_t size, const void *records, int device) {
  if (!host || !size || device == OPENMP_INITIAL_DEVICE || device == OPENMP_IF_FALSE ||
      (action == DEEP_BEGIN_IF_ABSENT && gpuld_omp_target_is_present(host, device)))
    return false;
  if (action == DEEP_IS_ABSENT)
    return !gpuld_omp_target_is_present(host, device);
  struct error *error = members_visit(&(struct deep_copy){action, kind, host, size, records}, act, &device);
  if (error)
    runtime_fail(error);
  return true;
}
