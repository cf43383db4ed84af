/* Which library each of a thread's unfinished `<<<>>>` is in. They nest, since an argument may itself launch a kernel.
 * A stub that has no wraps never takes its entry, so the stack is a ring, and an entry may outlive its library. */
#include "format/cuda_calls.h"
#include "runtime/registry.h"
#include "runtime/thread.h"

enum { RING_SIZE = 16 };

struct launchers {
  struct {
    const struct cuda_launcher *launcher;
    uint64_t serial;
  } ring[RING_SIZE];
  size_t depth;
  const struct cuda_launcher *taken;
};

/* Without memory the stub asks its own cudart, and a failure there is reported. */
void gpuld_cuda_launch_begin(const struct cuda_launcher *launcher) {
  void *storage = NULL;
  struct loaded *loaded = NULL;
  error_free(thread_storage(THREAD_CUDA, sizeof(struct launchers), NULL, &storage));
  error_free(registry_find(launcher->library, &loaded));
  struct launchers *launchers = storage;
  if (!launchers || !loaded)
    return;
  size_t top = launchers->depth++ % RING_SIZE;
  launchers->ring[top].launcher = launcher;
  launchers->ring[top].serial = loaded->serial;
}

const struct cuda_launcher *gpuld_cuda_launch_take(const struct cuda_launcher *own) {
  struct launchers *launchers = thread_storage_if_any(THREAD_CUDA);
  if (!launchers)
    return own;
  launchers->taken = own;
  if (launchers->depth) {
    size_t top = --launchers->depth % RING_SIZE;
    if (launchers->ring[top].launcher != own && registry_has(launchers->ring[top].serial))
      launchers->taken = launchers->ring[top].launcher;
  }
  return launchers->taken;
}

const struct cuda_launcher *gpuld_cuda_launch_taken(const struct cuda_launcher *own) {
  const struct launchers *launchers = thread_storage_if_any(THREAD_CUDA);
  return launchers && launchers->taken ? launchers->taken : own;
}

void gpuld_cuda_launch_lost(const struct cuda_launcher *own) {
  struct loaded *loaded = NULL;
  error_free(registry_find(own->library, &loaded));
  struct error *error = error_new(ERROR_USAGE, "a kernel of %s was not launched: its `<<<>>>` went to another cudart",
                                  loaded ? loaded->path : "a library");
  error_print(error_note(error, "fix", "link the caller with gpuld-c++, or both with the shared cudart"), stderr);
  error_free(error);
}
