/* Deep copies: each member that a variable leads to is one more item, with a dynamic count and an attachment.
 *
 * Data that has members of its own is always copied in, so that a copy back finds the host's pointers in it. */
#include "abi/openacc/caller.h"
#include "abi/openacc/data.h"
#include "map/members.h"

int gpuld_acc_deep(int action, int kind, void *host, size_t size, const void *records, const char *name, int async) {
  if (!host || !size || (action == DEEP_BEGIN_IF_ABSENT && gpuld_acc_is_present(host, size)))
    return false;
  struct member_parts parts;
  succeed_or_fail(members_find(action, host, size, records, &parts));
  VECTOR_EACH (const struct member_part, part, &parts) {
    if (action == DEEP_UPDATE) {
      data_act(name, DATA_UPDATE, kind, part->host, part->size, async);
    } else if (action == DEEP_EXIT || action == DEEP_END) {
      if (part->pointer)
        detach_pointer(part->pointer, kind == MAP_KIND_FORCE_FROM || kind == MAP_KIND_DELETE, async);
      data_act(name, DATA_EXIT, kind, part->host, part->size, async);
    } else {
      data_act(name, DATA_ENTER, part->type ? MAP_KIND_TO : kind, part->host, part->size, async);
      if (part->pointer)
        attach_descriptor(part->pointer, part->pointer_size, async);
    }
  }
  free(parts.items);
  return true;
}
