#include "driver/toolchain.h"

#include "driver/path.h"

static const struct {
  const char *variable; /* overrides the search */
  const char *name, *other_name;
  const char *package;
} tools[] = {
    [TOOL_C] = {"GPULD_CC", "gcc-" GCC_RELEASE, "gcc", "gcc-" GCC_RELEASE},
    [TOOL_CXX] = {"GPULD_CXX", "g++-" GCC_RELEASE, "g++", "g++-" GCC_RELEASE},
    [TOOL_FORTRAN] = {"GPULD_FC", "gfortran-" GCC_RELEASE, "gfortran", "gfortran-" GCC_RELEASE},
    [TOOL_OFFLOAD] = {"GPULD_OFFLOAD_CC", GCC_MACHINE "-accel-nvptx-none-gcc-" GCC_RELEASE,
                      GCC_MACHINE "-accel-nvptx-none-gcc", "gcc-" GCC_RELEASE "-offload-nvptx"},
    [TOOL_OBJCOPY] = {"GPULD_OBJCOPY", "objcopy", GCC_MACHINE "-objcopy", "binutils"},
};

struct error *toolchain_command(enum tool tool, struct words *command) {
  const char *chosen = getenv(tools[tool].variable);
  bool is_chosen = chosen && *chosen;
  const char *name = is_chosen ? chosen : tools[tool].name, *path = path_of_program(name);
  if (!path && !is_chosen)
    path = path_of_program(tools[tool].other_name);
  if (!path)
    return error_note(error_new(ERROR_USAGE, "cannot find the program %s", name), "fix",
                      "install %s, or set %s to the program's path", tools[tool].package, tools[tool].variable);
  POOL_PUSH(command, path);
  return NULL;
}

const char *toolchain_path(const char *relative) {
  const char *driver = path_resolve("/proc/self/exe");
  const char *prefix = driver ? path_resolve(text_format("%s..", path_folder(driver))) : NULL;
  return text_format("%s/%s", prefix ? prefix : INSTALL_PREFIX, relative);
}

struct error *toolchain_file(const char *relative, const char **path) {
  *path = toolchain_path(relative);
  if (path_is_file(*path))
    return NULL;
  const char *first = text_is(relative, PLUGIN_FILE) ? "install gcc-" GCC_RELEASE "-plugin-dev, then " : "";
  return error_note(error_new(ERROR_USAGE, "%s is missing", *path), "fix", "%sbuild and install gpuld again", first);
}
