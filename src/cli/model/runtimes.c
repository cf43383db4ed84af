#include "cli/model/runtimes.h"

static bool starts_with_any(const char *text, const char *prefixes) {
  for (struct view rest = view_of_string(prefixes), prefix; text && view_split(&rest, ' ', &prefix);)
    if (strncmp(text, prefix.data, prefix.size) == 0)
      return true;
  return false;
}

/* Each of the first two also defines the entry points of those after it. */
enum runtime_family runtime_family_of(const struct binary *binary) {
  if (starts_with_any(binary->soname, "libnvomp libacchost libaccdev libacccuda") ||
      binary_defines(binary, "__pgi_uacc_enter"))
    return RUNTIME_NVIDIA;
  if (binary_defines(binary, "__kmpc_fork_call") || binary_defines(binary, "__tgt_register_lib"))
    return RUNTIME_LLVM;
  if (binary_defines(binary, "GOMP_parallel") || binary_defines(binary, "GOMP_parallel_start") ||
      binary_defines(binary, "GOACC_parallel_keyed") || starts_with_any(binary->soname, "libgomp.so"))
    return RUNTIME_GNU;
  return binary_defines(binary, "omp_get_num_threads") || binary_defines(binary, "acc_get_num_devices") ? RUNTIME_OTHER
                                                                                                        : RUNTIME_NONE;
}

bool libgomp_can_offload(const struct binary *binary) {
  static const char plugin_entry[] = "GOMP_OFFLOAD_version";
  return memmem(binary->elf.bytes.data, binary->elf.bytes.size, plugin_entry, sizeof plugin_entry) != NULL;
}

const char *runtime_describe(const struct binary *binary) {
  static const char *const descriptions[] = {[RUNTIME_NONE] = "no OpenMP runtime",
                                             [RUNTIME_GNU] = "GCC's libgomp",
                                             [RUNTIME_LLVM] = "LLVM's or Intel's OpenMP runtime",
                                             [RUNTIME_NVIDIA] = "the runtime of NVIDIA's HPC compilers",
                                             [RUNTIME_OTHER] = "an OpenMP or OpenACC runtime of unknown make"};
  enum runtime_family family = runtime_family_of(binary);
  return family == RUNTIME_GNU && !libgomp_can_offload(binary) ? "a libgomp built without offloading"
                                                               : descriptions[family];
}

bool is_runtime_call(const char *name) {
  return starts_with_any(name, "GOMP_ GOACC_ omp_ acc_ __kmpc_ __tgt_ __pgi_uacc_ __nvomp_");
}
