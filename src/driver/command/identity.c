#include "driver/command/identity.h"

#include "base/file.h"
#include "tool/path.h"
#include "tool/scratch.h"

/* The first release of NVIDIA's compilers for CUDA 13. */
#define NVHPC_MAJOR "25"
#define NVHPC_MINOR "9"

static const char nvhpc_macros[] =
    "-D__NVCOMPILER -D__NVCOMPILER_LLVM__ -D__NVCOMPILER_MAJOR__=" NVHPC_MAJOR " -D__NVCOMPILER_MINOR__=" NVHPC_MINOR
    " -D__NVCOMPILER_PATCHLEVEL__=0 -D__PGI -D__PGIC__=" NVHPC_MAJOR " -D__PGIC_MINOR__=" NVHPC_MINOR
    " -D__PGIC_PATCHLEVEL__=0";

/* CMake takes any Fortran compiler with __GNUC__ for gfortran. __GFORTRAN__ stays, since what it guards is true. */
static const char nvfortran_defaults[] = "-U__GNUC__ -D__linux__ -D__unix__ -D__x86_64__ -fbackslash -fdec -std=legacy "
                                         "-fallow-invalid-boz -fno-range-check";

void identity_add_flags(const struct options *options, enum language language, struct words *command) {
  WORDS_ADD(command, "-D__GPULD__=" GPULD_VERSION_NUMBER);
  if (!options->is_nvhpc || language == LANGUAGE_CUDA)
    return;
  words_add_split(command, nvhpc_macros, ' ');
  if (options_offload(options))
    WORDS_ADD(command, "-D__NVCOMPILER_OPENACC_GPU");
  if (options->modes & MODE_OPENMP && options_have_device(options))
    WORDS_ADD(command, "-D__NVCOMPILER_OPENMP_GPU");
  if (language == LANGUAGE_FORTRAN)
    words_add_split(command, nvfortran_defaults, ' ');
  /* nvc only warns of implicit declarations and conversions. */
  if (language == LANGUAGE_C && toolchain_gcc()->refuses_old_c)
    WORDS_ADD(command, "-fpermissive");
}

void identity_print_version(const struct options *options, const char *driver) {
  static const char *const names[] = {[TOOL_C] = "nvc", [TOOL_CXX] = "nvc++", [TOOL_FORTRAN] = "nvfortran"};
  /* Makefiles look for the name, once, and then the release. */
  if (options->is_nvhpc)
    printf("%s " NVHPC_MAJOR "." NVHPC_MINOR "-0 (gpuld %s)\nThis is gpuld over GCC, not NVIDIA's compiler.\n",
           names[options->compiler], GPULD_VERSION);
  else
    printf("%s (gpuld) %s\n", driver, GPULD_VERSION);
}

static struct error *copy_if_changed(const char *source, const char *target) {
  struct view bytes, old = {0};
  const char *path;
  TRY(file_map(source, &bytes));
  if (path_is_file(target))
    TRY(file_map(target, &old));
  if (!view_compare(bytes, old))
    return NULL;
  TRY(scratch_write("submodule", bytes, &path));
  return scratch_publish(path, target);
}

struct error *identity_name_submodules(const struct options *options) {
  const char *folder = ".";
  for (enum language language = LANGUAGE_ANY; language <= LANGUAGE_FORTRAN; language++)
    VECTOR_EACH (const char *, word, &options->flags[language])
      if (text_after(*word, "-J"))
        folder = (*word)[2] ? *word + 2 : word[1];
  struct words files = {0};
  if (options->is_nvhpc)
    path_add_matches(&files, folder, "*@*.smod");
  VECTOR_EACH (const char *, file, &files) {
    const char *stem = path_without_suffix(path_name(*file)), *at = strchr(stem, '@');
    TRY(copy_if_changed(*file, text_format("%s/%.*s-%s.mod", folder, (int)(at - stem), stem, at + 1)));
  }
  return NULL;
}
