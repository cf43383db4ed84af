#include "driver/compile/float_mode.h"

#include "base/file.h"
#include "tool/host_object.h"
#include "tool/path.h"
#include "tool/process.h"
#include "tool/scratch.h"

/* The x87 unit has the same masks as MXCSR, 7 bits lower. */
static const char *constructor(unsigned mode) {
  unsigned traps = mode & FLOAT_TRAP_ALL;
  return text_format(".text\n.Lset:\nendbr64\n"
                     "stmxcsr -8(%%rsp)\norl $%u, -8(%%rsp)\nandl $~%u, -8(%%rsp)\nldmxcsr -8(%%rsp)\n"
                     "fnclex\nfnstcw -8(%%rsp)\nandw $~%u, -8(%%rsp)\nfldcw -8(%%rsp)\nret\n"
                     ".section .init_array, \"aw\", @init_array\n.balign 8\n.quad .Lset\n"
                     ".section .note.GNU-stack, \"\", @progbits\n",
                     mode & ~traps, traps, traps >> 7);
}

struct error *float_mode_add(const struct options *options, const char **object) {
  struct view bytes;
  struct elf_file file;
  if (!options->float_mode || options->modes & MODE_ASSEMBLY)
    return NULL;
  TRY(file_map(*object, &bytes));
  TRY(elf_open(bytes, &file));
  if (!table_get(host_object_definitions(&file), view_of_string("main")))
    return NULL;
  struct words command = {0};
  const char *source, *merged = scratch_path(path_name(*object));
  TRY(scratch_write("float_mode.s", view_of_string(constructor(options->float_mode)), &source));
  TRY(toolchain_command(TOOL_C, &command));
  WORDS_ADD(&command, "-r", "-nostdlib", "-foffload=disable", *object, source, "-o", merged);
  *object = merged;
  return process_run(&command);
}
