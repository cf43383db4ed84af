/* Deep copies: each member that a variable leads to is one more item, with a dynamic count and an attachment. */
#include "abi/openacc/caller.h"
#include "abi/openacc/data.h"
#include "map/members.h"

struct clause {
  const char *name;
  int async;
};

static void act(const struct member_part *part, void *context) {
  const struct clause *clause = context;
  bool enters = part->step == MEMBER_ENTERS, leaves = part->step == MEMBER_LEAVES;
  if (part->pointer && leaves)
    detach_pointer(part->pointer, part->kind == MAP_KIND_FORCE_FROM || part->kind == MAP_KIND_DELETE, clause->async);
  data_act(clause->name,
           enters   ? DATA_ENTER
           : leaves ? DATA_EXIT
                    : DATA_UPDATE,
           part->kind, part->host, part->size, clause->async);
  if (part->pointer && enters)
    attach_descriptor(part->pointer, part->pointer_size, clause->async);
}

int gpuld_acc_deep(int action, int kind, void *host, size_t size, const void *records, const char *name, int async) {
  if (!host || !size || (action == DEEP_BEGIN_IF_ABSENT && gpuld_acc_is_present(host, size)))
    return false;
  if (action == DEEP_IS_ABSENT)
    return !gpuld_acc_is_present(host, 1);
  succeed_or_fail(
      members_visit(&(struct deep_copy){action, kind, host, size, records}, act, &(struct clause){name, async}));
  return true;
}
