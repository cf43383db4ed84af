#include "cli/commands/commands.h"
#include "tool/toolchain.h"

enum exit_status command_nvhpc(const struct arguments *arguments) {
  const char *command;
  struct error *error = arguments->files.count ? error_new(ERROR_USAGE, "nvhpc takes no argument")
                                               : toolchain_file(NVHPC_FOLDER "/nvc", &command);
  if (error)
    return print_error(error);
  if (!arguments->json) {
    puts(toolchain_path(NVHPC_FOLDER));
    return STATUS_CLEAN;
  }
  json_begin("nvhpc");
  json_string("folder", toolchain_path(NVHPC_FOLDER));
  json_end();
  return STATUS_CLEAN;
}
