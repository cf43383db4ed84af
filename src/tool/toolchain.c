#include "tool/toolchain.h"

#include "own_gcc.h"
#include "tool/path.h"
#include "tool/process.h"

static const struct {
  const char *variable; /* overrides the search */
  const char *name;
  const char *package; /* null if it has the program's name */
} tools[] = {
    [TOOL_C] = {"GPULD_CC", "gcc", NULL},
    [TOOL_CXX] = {"GPULD_CXX", "g++", NULL},
    [TOOL_FORTRAN] = {"GPULD_FC", "gfortran", NULL},
    [TOOL_OBJCOPY] = {"GPULD_OBJCOPY", "objcopy", "binutils"},
};

static struct gcc host;

int toolchain_own_release(void) {
  return GCC_RELEASE;
}

/* The rest of the line of `gcc -v` that starts with some text, or null. */
static const char *line_after(const char *text, const char *start) {
  const char *line = strstr(text, text_format("\n%s", start));
  if (!line)
    return NULL;
  line += 1 + strlen(start);
  return text_format("%.*s", (int)strcspn(line, "\n"), line);
}

static const char *describe_in_english(const char *path) {
  const char *locale = getenv("LC_ALL"), *kept = locale ? text_format("%s", locale) : NULL;
  struct words command = {0};
  struct printed printed = {view_of_string(""), view_of_string("")};
  WORDS_ADD(&command, path, "-v");
  setenv("LC_ALL", "C", 1);
  error_free(process_capture(&command, &printed));
  if (kept)
    setenv("LC_ALL", kept, 1);
  else
    unsetenv("LC_ALL");
  return text_of_view(printed.errors);
}

/* A program that does not answer as GCC does is taken for the usual one: the plugin makes its own check. */
const struct gcc *toolchain_gcc(void) {
  if (host.identity)
    return &host;
  const char *text = host.path ? describe_in_english(host.path) : "";
  const char *version = line_after(text, "gcc version "), *options = line_after(text, "Configured with: ");
  host.identity = text_format("%s\n%s", version ? version : "", options ? options : "");
  host.release = version ? (int)strtol(version, NULL, 10) : GCC_RELEASE;
  host.is_foreign = version && options && !text_is(host.identity, GCC_IDENTITY);
  return &host;
}

/* The host compiler is of gpuld's own release if the machine has that. */
struct error *toolchain_command(enum tool tool, struct words *command) {
  const char *chosen = getenv(tools[tool].variable);
  bool is_chosen = chosen && *chosen;
  const char *usual = tools[tool].package ? tools[tool].name : text_format("%s-%d", tools[tool].name, GCC_RELEASE);
  const char *name = is_chosen ? chosen : usual, *path = path_of_program(name);
  if (!path && !is_chosen)
    path = path_of_program(tool == TOOL_OBJCOPY ? GCC_MACHINE "-objcopy" : tools[tool].name);
  if (!path) {
    const char *package = tools[tool].package;
    return error_note(error_new(ERROR_USAGE, "cannot find the program %s", name), "fix",
                      "install %s, or set %s to the program's path", package ? package : usual, tools[tool].variable);
  }
  if (tool <= TOOL_FORTRAN && !(host.path && text_is(host.path, path)))
    host = (struct gcc){.path = path};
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
  const char *first =
      text_is(relative, PLUGIN_FILE) ? text_format("install gcc-%d-plugin-dev, then ", GCC_RELEASE) : "";
  return error_note(error_new(ERROR_USAGE, "%s is missing", *path), "fix", "%sbuild and install gpuld again", first);
}

void toolchain_add_runpath(struct words *command) {
  const char *chosen = getenv("GPULD_RUNPATH");
  if (!chosen || *chosen)
    WORDS_ADD(command, "-Xlinker", "-rpath", "-Xlinker", chosen ? chosen : toolchain_path("lib"));
}
