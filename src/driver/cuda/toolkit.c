#include "driver/cuda/toolkit.h"

#include "tool/path.h"

#define ALL_LIBRARIES "cublas cublasLt cufft curand cusolver cusparse"

struct error *cuda_toolkit_find(enum toolkit_part part, const char *pattern, const char **path) {
  struct buffer found = {0};
  struct error *error = toolkit_find(part, pattern, &found);
  *path = pool_keep(&found).data;
  return error;
}

struct error *cuda_toolkit_nvcc(const char **path) {
  *path = getenv("GPULD_NVCC");
  return *path && **path ? NULL : cuda_toolkit_find(TOOLKIT_PROGRAM, "nvcc", path);
}

void cuda_toolkit_add_headers(bool includes_runtime, struct words *command) {
  const char *header;
  struct error *error = cuda_toolkit_find(TOOLKIT_HEADER, "cuda_runtime_api.h", &header);
  if (!error && !text_is(path_folder(header), "/usr/include/")) /* moving that one forward breaks #include_next */
    WORDS_ADD(command, "-isystem", path_folder(header));
  if (!error && includes_runtime)
    WORDS_ADD(command, "-include", "cuda_runtime.h");
  error_free(error);
}

static void add_library(const char *path, struct table *folders, struct words *command) {
  const char *folder = path_resolve(path_folder(path));
  POOL_PUSH(command, path);
  if (!folder || table_get(folders, view_of_string(folder)))
    return;
  pool_put(folders, view_of_string(folder), folder);
  WORDS_ADD(command, "-L", folder, "-Xlinker", "-rpath", "-Xlinker", toolchain_runpath_to(folder));
}

struct error *cuda_toolkit_add_libraries(const struct options *options, struct words *command) {
  struct words names = {0};
  struct table *folders = pool_table();
  words_add_all(&names, &options->cuda_libraries);
  if (options->modes & MODE_ALL_CUDA_LIBRARIES)
    words_add_split(&names, ALL_LIBRARIES, ' ');
  WORDS_ADD(&names, "cudart");
  WORDS_ADD(command, "-Wl,--push-state,--as-needed,-Bdynamic");
  for (size_t i = 0; i < names.count; i++) {
    const char *path;
    struct error *error = cuda_toolkit_find(TOOLKIT_LIBRARY, text_format("lib%s.so*", names.items[i]), &path);
    if (!error)
      add_library(path, folders, command);
    else if (i < options->cuda_libraries.count)
      return error;
    error_free(error);
  }
  WORDS_ADD(command, "-Wl,--pop-state");
  return NULL;
}
