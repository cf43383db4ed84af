/* What this machine has for building and running, and how to get what it lacks. */
#include "base/file.h"
#include "cli/commands/commands.h"
#include "cli/model/runtimes.h"
#include "cli/model/search.h"
#include "device/device.h"
#include "driver/compile/parts.h"
#include "driver/cuda/toolkit.h"
#include "tool/packages.h"
#include "tool/path.h"
#include "tool/scratch.h"

#define NVCC_REFUSAL "gcc versions later than "

struct part {
  const char *group, *name;
  const char *found;      /* a path or a version; null when it is missing */
  const char *note, *fix; /* each may be null */
};

struct survey {
  VECTOR(struct part) parts;
  VECTOR(struct device_properties) gpus;
};

/* With an error, the part is missing. The error's advice stands in for a `fix` that is null. */
static void add_part(struct survey *survey, struct part part, struct error *error) {
  struct words lines = error ? message_lines(error->message) : (struct words){0};
  const char *own_fix = NULL;
  VECTOR_EACH (const char *, line, &lines)
    if (text_after(*line, "fix "))
      own_fix = text_of_view(view_trim(view_of_string(text_after(*line, "fix "))));
  if (error)
    part = (struct part){part.group, part.name, NULL, lines.items[0], part.fix ? part.fix : own_fix};
  else if (part.found)
    part.fix = NULL;
  POOL_PUSH(&survey->parts, part);
  error_free(error);
}

static struct error *find_gpus(struct survey *survey) {
  int count;
  TRY(device_count(DEVICE_NVIDIA, &count));
  for (int number = 0; number < count; number++) {
    struct device_properties properties;
    TRY(device_describe(DEVICE_NVIDIA, number, &properties));
    POOL_PUSH(&survey->gpus, properties);
  }
  return NULL;
}

static void survey_running(struct survey *survey) {
  const char *path;
  struct error *error = toolchain_file(RUNTIME_FILE, &path);
  add_part(survey, (struct part){.group = "running", .name = "runtime", .found = path}, error);
  error = find_gpus(survey);
  add_part(survey,
           (struct part){
               "running", "driver", error ? NULL : survey->gpus.items[0].driver, NULL,
               "install NVIDIA's driver; until then, regions run on the host or with GPULD_DEVICE=checked or emulated"},
           error);
  struct clang clang;
  error = toolchain_clang(&clang);
  add_part(survey, (struct part){"running", "checked", clang.path, "GPULD_DEVICE=checked compiles with this", NULL},
           error);
}

/* Under another GCC than gpuld's own, the first compile builds one. */
static void survey_plugin(struct survey *survey) {
  struct words command = {0};
  const char *path = NULL, *note = NULL;
  struct error *error = toolchain_command(TOOL_C, &command);
  if (!error && toolchain_gcc()->is_foreign) {
    note = "it is built from these headers at first use";
    error = parts_plugin_headers(&path);
  } else if (!error) {
    error = toolchain_file(PLUGIN_FILE, &path);
  }
  add_part(survey, (struct part){"building", "plugin", path, note, NULL}, error);
}

static void survey_building(struct survey *survey) {
  static const struct {
    const char *name;
    enum tool tool;
  } tools[] = {{"C", TOOL_C}, {"C++", TOOL_CXX}, {"Fortran", TOOL_FORTRAN}, {"objcopy", TOOL_OBJCOPY}};
  for (size_t i = 0; i < COUNT_OF(tools); i++) {
    struct words command = {0};
    struct error *error = toolchain_command(tools[i].tool, &command);
    const char *path = error ? NULL : command.items[0], *release = NULL;
    if (path && tools[i].tool != TOOL_OBJCOPY) {
      release = text_format("GCC %d", toolchain_gcc()->release);
      error = toolchain_check_release(toolchain_gcc());
    }
    add_part(survey, (struct part){"building", tools[i].name, path, release, NULL}, error);
  }
  survey_plugin(survey);
  const char *path;
  struct clang clang;
  struct error *error = toolchain_clang(&clang);
  add_part(survey, (struct part){"building", "clang", clang.path, clang.identity, NULL}, error);
  error = toolchain_libdevice(&path);
  add_part(survey,
           (struct part){"building", "libdevice", path, NULL,
                         text_format("%s, or set GPULD_LIBDEVICE", package_advice(PACKAGE_LIBDEVICE, NULL))},
           error);
}

/* Only a header of nvcc's tells which releases it takes. */
static struct error *check_nvcc(const char *nvcc) {
  const char *program = path_of_program(nvcc), *file = program ? path_resolve(program) : NULL;
  if (!file)
    return error_new(ERROR_USAGE, "cannot find the program %s", nvcc);
  struct words headers = {0}, compiler = {0};
  path_add_matches(&headers, path_folder(file), "../include/crt/host_config.h");
  path_add_matches(&headers, path_folder(file), "../targets/*/include/crt/host_config.h");
  error_free(toolchain_command(TOOL_CXX, &compiler));
  if (!headers.count || !compiler.count)
    return NULL;
  struct view text;
  TRY(file_map(headers.items[0], &text));
  const char *refusal = strstr(text_of_view(text), NVCC_REFUSAL);
  struct gcc older = *toolchain_gcc();
  older.release = refusal ? (int)strtol(refusal + strlen(NVCC_REFUSAL), NULL, 10) : older.release;
  if (toolchain_gcc()->release <= older.release)
    return NULL;
  struct error *error = error_new(ERROR_UNSUPPORTED, "%s takes GCC up to %d", nvcc, older.release);
  return error_note(error, "fix", "for .cu sources, %s, and put it first on PATH or set GPULD_CXX",
                    package_advice(PACKAGE_OLDER_CXX, &older));
}

static void survey_nvcc(struct survey *survey) {
  const char *path, *fix = NULL;
  struct error *error = cuda_toolkit_nvcc(&path);
  if (error)
    fix = text_format("for .cu sources, %s", package_advice(PACKAGE_NVCC, NULL));
  else
    error = check_nvcc(path);
  add_part(survey, (struct part){"cuda", "nvcc", path, NULL, fix}, error);
}

static void survey_cuda(struct survey *survey) {
  static const struct {
    const char *name, *pattern, *purpose;
    enum package package;
  } parts[] = {
      {"cudart", "libcudart.so*", "CUDA code", PACKAGE_CUDART},
      {"nvJitLink", "libnvJitLink.so.[0-9]*", "`gpuld ldd --link`", PACKAGE_NVJITLINK},
  };
  for (size_t i = 0; i < COUNT_OF(parts); i++) {
    struct buffer path = {0};
    struct error *error = toolkit_find(TOOLKIT_LIBRARY, parts[i].pattern, &path);
    const char *fix = text_format("for %s, %s", parts[i].purpose, package_advice(parts[i].package, NULL));
    add_part(survey, (struct part){"cuda", parts[i].name, pool_keep(&path).data, NULL, fix}, error);
  }
}

/* Lists what ld.so would give for each usual name. Only libgomp is missed when it is not there. */
static void survey_openmp(struct survey *survey) {
  static const char *const names[] = {"libgomp.so.1", "libomp.so.5", "libomp.so", "libiomp5.so", "libnvomp.so"};
  struct files files = files_new();
  struct process process = {.files = &files, .environment = {.library_path = getenv("LD_LIBRARY_PATH")}};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    struct dependency dependency = {.name = names[i]};
    struct opened found;
    if (search_library(&process, NULL, &dependency, &found))
      add_part(survey, (struct part){"openmp", names[i], found.path, runtime_describe(found.binary), NULL}, NULL);
    else if (i == 0)
      add_part(survey,
               (struct part){"openmp", names[i], NULL, dependency.trouble,
                             text_format("for host OpenMP, %s", package_advice(PACKAGE_LIBGOMP, NULL))},
               NULL);
  }
}

static void print_text(const struct survey *survey) {
  const char *group = "";
  print_line("gpuld " GPULD_VERSION);
  VECTOR_EACH (struct part, part, &survey->parts) {
    if (!text_is(group, part->group))
      print_line("%s", group = part->group);
    print(COLOUR_NONE, "  %-13s ", part->name);
    print(part->found ? COLOUR_NONE : COLOUR_YELLOW, "%s", part->found ? part->found : "missing");
    print_line("%s", part->note ? text_format(" (%s)", part->note) : "");
    if (part->fix)
      print_line("  %-13s fix: %s", "", part->fix);
    for (size_t i = 0; text_is(part->name, "driver") && i < survey->gpus.count; i++) {
      const struct device_properties *gpu = &survey->gpus.items[i];
      print_line("  GPU %-9zu %s, sm_%u, %s", i, gpu->name, gpu->sm, text_size(gpu->memory));
    }
  }
}

static void print_json(const struct survey *survey) {
  json_begin("info");
  json_string("version", GPULD_VERSION);
  json_array("gpus");
  VECTOR_EACH (struct device_properties, gpu, &survey->gpus) {
    json_object(NULL);
    json_string("name", gpu->name);
    json_string("architecture", text_format("sm_%u", gpu->sm));
    json_number("memory", gpu->memory);
    json_close();
  }
  json_close();
  json_array("parts");
  VECTOR_EACH (struct part, part, &survey->parts) {
    json_object(NULL);
    json_string("group", part->group);
    json_string("name", part->name);
    json_string("found", part->found);
    json_string("note", part->note);
    json_string("fix", part->fix);
    json_close();
  }
  json_close();
  json_end();
}

enum exit_status command_info(const struct arguments *arguments) {
  if (arguments->files.count)
    return print_error(error_new(ERROR_USAGE, "info takes no file"));
  struct error *error = scratch_create();
  if (error)
    return print_error(error);
  struct survey survey = {0};
  survey_running(&survey);
  survey_building(&survey);
  survey_nvcc(&survey);
  survey_cuda(&survey);
  survey_openmp(&survey);
  scratch_remove();
  (arguments->json ? print_json : print_text)(&survey);
  return STATUS_CLEAN;
}
