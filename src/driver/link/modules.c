#include "driver/link/modules.h"

#include "tool/path.h"

static bool links_cublas(const struct options *options) {
  VECTOR_EACH (const char *, name, &options->cuda_libraries)
    if (text_is(*name, "cublas"))
      return true;
  VECTOR_EACH (const struct operand, operand, &options->operands)
    if (text_after(operand->text, "-lcublas") || strstr(path_name(operand->text), "libcublas"))
      return true;
  return options->modes & MODE_ALL_CUDA_LIBRARIES;
}

static bool is_library(const struct operand *operand) {
  const char *text = operand->text;
  return operand->kind == OPERAND_FILE &&
         (text_after(text, "-l") || text_is(path_suffix(text), ".a") || strstr(path_name(text), ".so"));
}

static struct error *add_archive(const char *name, struct words *command) {
  const char *path;
  TRY(toolchain_file(text_format("lib/gpuld/libgpuld_%s.a", name), &path));
  WORDS_ADD(command, "-Wl,--push-state,--no-whole-archive", path, "-Wl,--pop-state");
  return NULL;
}

struct error *modules_add_archives(const struct options *options, const struct operand *operand,
                                   struct words *command) {
  if (operand && !is_library(operand))
    return NULL;
  if (!operand || links_cublas(options))
    TRY(add_archive("blas", command));
  if (!operand || text_after(operand->text, "-lcu") || strstr(path_name(operand->text), "libcu"))
    TRY(add_archive("modules", command));
  return !operand && links_cublas(options) ? add_archive("no_blas", command) : NULL;
}
