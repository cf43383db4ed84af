/* The subcommands. Each prints its own result, as text or JSON. */
#ifndef GPULD_CLI_COMMANDS_COMMANDS_H
#define GPULD_CLI_COMMANDS_COMMANDS_H

#include "cli/input/arguments.h"
#include "cli/report/output.h"

enum exit_status command_doctor(const struct arguments *arguments);
enum exit_status command_ldd(const struct arguments *arguments);
enum exit_status command_info(const struct arguments *arguments);
enum exit_status command_cache(const struct arguments *arguments);
enum exit_status command_nvhpc(const struct arguments *arguments);

#endif
