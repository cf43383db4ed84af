#include "cli/commands/commands.h"

#define LOADING_OPTIONS "--arch --pid --local --global --library-path --preload "
#define LOADING_HELP                                                                                                   \
  "  --pid N              start from what a running process of yours has loaded\n"                                     \
  "  --local              take the files after this as loaded with RTLD_LOCAL, as Python does\n"                       \
  "  --global             take them as loaded with RTLD_GLOBAL (the default)\n"                                        \
  "  --library-path LIST  in place of LD_LIBRARY_PATH\n"                                                               \
  "  --preload LIST       in place of LD_PRELOAD\n"
#define JSON_HELP "  --json               print JSON\n"

static const char overview[] =
    "Usage: gpuld COMMAND [OPTION...]\n\n"
    "  doctor FILE...  say why GPU libraries will fail, without loading them\n"
    "  ldd FILE...     show dependencies, device code, and where device symbols bind\n"
    "  info            show the driver, GPUs, toolchain and OpenMP runtimes\n"
    "  cache           show, prune or clear the cache of linked device code\n"
    "  nvhpc           print the folder of the commands nvc, nvc++ and nvfortran, for PATH\n\n"
    "`gpuld COMMAND --help` lists a command's options, and `gpuld --version` gives the version.\n"
    "Exit status: 0 when clean, 1 on a fault, 2 on wrong use or an unreadable file.\n";

static const struct command {
  const char *name, *options, *help;
  enum exit_status (*run)(const struct arguments *arguments);
} commands[] = {
    {"doctor", LOADING_OPTIONS "--driver --strict",
     "Usage: gpuld doctor [OPTION...] FILE...\n\n"
     "Says why libraries, programs, wheels or folders will fail when loaded in this order. It only reads them.\n\n"
     "  --arch sm_XY         judge for this GPU, not for those of this machine\n"
     "  --driver X.Y         judge for a driver that supports this CUDA version\n"
     "  --strict             exit with 1 on a warning too\n" LOADING_HELP JSON_HELP,
     command_doctor},
    {"ldd", LOADING_OPTIONS "--link --all",
     "Usage: gpuld ldd [OPTION...] FILE...\n\n"
     "Shows the dependency tree, each library's device objects and kernels, and where each device symbol binds.\n\n"
     "  --arch sm_XY         resolve and link for this GPU, not for this machine's first\n"
     "  --link               link the device code, and keep it in the cache\n"
     "  --all                also list the objects of CUDA's own libraries\n" LOADING_HELP JSON_HELP,
     command_ldd},
    {"info", "",
     "Usage: gpuld info [--json]\n\n"
     "Shows the driver, GPUs, toolchain and OpenMP runtimes, and how to get what is missing.\n\n" JSON_HELP,
     command_info},
    {"cache", "--size",
     "Usage: gpuld cache [show | prune | clear] [OPTION...]\n\n"
     "Shows the cache of linked device code, removes its least recently used images, or removes them all.\n\n"
     "  --size SIZE          prune to this size, such as 200M, not to GPULD_CACHE_SIZE\n" JSON_HELP,
     command_cache},
    {"nvhpc", "",
     "Usage: export PATH=$(gpuld nvhpc):$PATH\n\n"
     "Prints a folder with gpuld's drivers under the names nvc, nvc++ and nvfortran, for builds that look for "
     "those.\n\n" JSON_HELP,
     command_nvhpc},
};

static enum exit_status show(const char *text) {
  fputs(text, stdout);
  return STATUS_CLEAN;
}

static enum exit_status dispatch(char **words) {
  if (!words[0]) {
    fputs(overview, stderr);
    return STATUS_TROUBLE;
  }
  if (text_is_among(words[0], "--help -h help"))
    return show(overview);
  if (text_is(words[0], "--version"))
    return show("gpuld " GPULD_VERSION "\n");
  for (const struct command *command = commands; command < commands + COUNT_OF(commands); command++) {
    if (!text_is(words[0], command->name))
      continue;
    struct arguments arguments;
    struct error *error = arguments_read(words, command->options, &arguments);
    if (error)
      return print_error(error);
    return arguments.help ? show(command->help) : command->run(&arguments);
  }
  return print_error(error_new(ERROR_USAGE, "unknown command `%s`; see `gpuld --help`", words[0]));
}

int main(int count, char **words) {
  enum exit_status status = dispatch(words + (count > 0));
  if (fflush(stdout) || ferror(stdout))
    status = print_error(error_from_errno("cannot write the output"));
  pool_release();
  return (int)status;
}
