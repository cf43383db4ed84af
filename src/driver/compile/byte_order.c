#include "driver/compile/byte_order.h"

#include "base/file.h"
#include "tool/path.h"
#include "tool/process.h"
#include "tool/scratch.h"

#define STATEMENT_PREFIX "_gfortran_st_"

bool byte_order_is_swapped(const struct options *options) {
  bool is_swapped = false;
  const enum language languages[] = {LANGUAGE_ANY, LANGUAGE_FORTRAN};
  for (size_t i = 0; i < COUNT_OF(languages); i++)
    VECTOR_EACH (const char *, flag, &options->flags[languages[i]])
      if (text_after(*flag, "-fconvert="))
        is_swapped = text_is(*flag, "-fconvert=swap");
  return is_swapped;
}

struct error *byte_order_apply(const struct options *options, const char *source, const char **object) {
  struct view bytes;
  if (!byte_order_is_swapped(options))
    return NULL;
  TRY(file_map(*object, &bytes));
  if (!memmem(bytes.data, bytes.size, STATEMENT_PREFIX, strlen(STATEMENT_PREFIX)))
    return NULL;
  if (options->modes & MODE_ASSEMBLY)
    return error_note(error_new(ERROR_UNSUPPORTED, "%s: -S cannot hold what swaps the bytes of files", source), "fix",
                      "use -c, with -save-temps for the assembly");
  struct words rename = {0}, merge = {0};
  const char *shim, *merged = scratch_path(path_name(*object));
  TRY(toolchain_file(SWAP_SHIM_FILE, &shim));
  TRY(toolchain_command(TOOL_OBJCOPY, &rename));
  WORDS_ADD(&rename, "--redefine-sym=" STATEMENT_PREFIX "open=gpuld_swapped_open",
            "--redefine-sym=" STATEMENT_PREFIX "read=gpuld_swapped_read",
            "--redefine-sym=" STATEMENT_PREFIX "endfile=gpuld_swapped_endfile",
            "--redefine-sym=" STATEMENT_PREFIX "write=gpuld_swapped_write", *object);
  TRY(process_run(&rename));
  TRY(toolchain_command(TOOL_FORTRAN, &merge));
  WORDS_ADD(&merge, "-r", "-nostdlib", "-foffload=disable", *object, shim, "-o", merged);
  *object = merged;
  return process_run(&merge);
}
