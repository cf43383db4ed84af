#include "driver/cuda_toolkit.h"

#include "driver/path.h"
#include "driver/toolchain.h"

static struct words find_roots(void) {
  struct words roots = {0};
  const char *home = getenv("CUDA_HOME"), *nvcc = path_of_program("nvcc");
  if (home && *home) {
    POOL_PUSH(&roots, home);
    return roots;
  }
  if (nvcc && (nvcc = path_resolve(nvcc)))
    WORDS_ADD(&roots, path_resolve(text_format("%s..", path_folder(nvcc))));
  POOL_PUSH(&roots, "/usr/local/cuda");
  const char *environments[] = {getenv("VIRTUAL_ENV"), getenv("CONDA_PREFIX"), toolchain_path(".")};
  for (size_t i = 0; i < COUNT_OF(environments); i++)
    if (environments[i])
      path_add_matches(&roots, environments[i], "lib/python3*/site-packages/nvidia/*");
  path_add_matches(&roots, toolchain_path(".."), "nvidia/*"); /* when gpuld is itself a wheel */
  return roots;
}

void cuda_toolkit_add_headers(struct words *command) {
  struct words roots = find_roots();
  VECTOR_EACH (const char *, root, &roots) {
    if (!path_is_file(text_format("%s/include/cuda_runtime_api.h", *root)))
      continue;
    if (!text_is(*root, "/usr")) /* moving /usr/include forward breaks #include_next */
      WORDS_ADD(command, "-isystem", text_format("%s/include", *root));
    return;
  }
}

static const char *find_library(const struct words *roots, const char *name) {
  static const char *const folders[] = {"lib64", "lib", "targets/x86_64-linux/lib", "lib/x86_64-linux-gnu"};
  struct words matches = {0};
  VECTOR_EACH (const char *, root, roots)
    for (size_t i = 0; i < COUNT_OF(folders) && !matches.count; i++)
      path_add_matches(&matches, *root, text_format("%s/lib%s.so*", folders[i], name)); /* wheels have no plain .so */
  return matches.count ? matches.items[0] : NULL;
}

static void add_library(const char *path, struct table *folders, struct words *command) {
  const char *folder = path_resolve(path_folder(path));
  POOL_PUSH(command, path);
  if (!folder || table_get(folders, view_of_string(folder)))
    return;
  pool_put(folders, view_of_string(folder), folder);
  WORDS_ADD(command, "-L", folder, "-Xlinker", "-rpath", "-Xlinker", folder);
}

struct error *cuda_toolkit_add_libraries(const struct words *required, const struct words *optional,
                                         struct words *command) {
  struct words roots = find_roots(), names = {0};
  struct table *folders = pool_table();
  words_add_all(&names, required);
  words_add_all(&names, optional);
  WORDS_ADD(command, "-Wl,--push-state,--as-needed,-Bdynamic");
  for (size_t i = 0; i < names.count; i++) {
    const char *path = find_library(&roots, names.items[i]);
    if (path) {
      add_library(path, folders, command);
    } else if (i < required->count) {
      struct error *error = error_new(ERROR_USAGE, "cannot find the CUDA library lib%s.so", names.items[i]);
      error_note(error, "searched", "%s", words_join(&roots, ", "));
      return error_note(error, "fix", "install the CUDA toolkit or NVIDIA's wheel for it, or set CUDA_HOME");
    }
  }
  WORDS_ADD(command, "-Wl,--pop-state");
  return NULL;
}
