/* The allocatable components that go with a variable, for a GCC that does not list them. Each is a directive of its
 * own, as in abi/openacc/deep.c. */
#include "abi/openmp/thread.h"
#include "map/members.h"

enum { ALIGNMENT_BITS = 4 };

static void act(int action, int kind, const struct member_part *part, int device) {
  bool leaves = action == DEEP_EXIT || action == DEEP_END, enters = !leaves && action != DEEP_UPDATE;
  if (enters && part->type && !(kind & MAP_KIND_TO))
    kind = MAP_KIND_TO;
  void *addresses[] = {part->host, part->pointer, part->pointer};
  size_t sizes[] = {part->size, part->pointer_size, 0};
  unsigned short kinds[] = {kind | ALIGNMENT_BITS << 8, MAP_KIND_TO_PSET,
                            enters                    ? MAP_KIND_ATTACH
                            : kind == MAP_KIND_DELETE ? MAP_KIND_FORCE_DETACH
                                                      : MAP_KIND_DETACH};
  struct openmp_directive directive = {.device = device,
                                       .count = part->pointer && action != DEEP_UPDATE ? 3 : 1,
                                       .addresses = addresses,
                                       .sizes = sizes,
                                       .kinds = kinds};
  (enters ? gpuld_omp_enter_data : leaves ? gpuld_omp_exit_data : gpuld_omp_update)(&directive);
}

int gpuld_omp_deep(int action, int kind, void *host, size_t size, const void *records, int device) {
  if (!host || !size || device == OPENMP_INITIAL_DEVICE || device == OPENMP_IF_FALSE ||
      (action == DEEP_BEGIN_IF_ABSENT && gpuld_omp_target_is_present(host, device)))
    return false;
  struct member_parts parts;
  struct error *error = members_find(action, host, size, records, &parts);
  if (error)
    runtime_fail(error);
  VECTOR_EACH (const struct member_part, part, &parts)
    act(action, kind, part, device);
  free(parts.items);
  return true;
}
