#include "cli/checks/checks.h"
#include "cli/model/runtimes.h"

#define WILL_NOT_LOAD "it will not load"
#define FAILS_AT_USE "it will not load or, with lazy binding, will end the process at the first call"

/* Only the program that loads an extension module defines these. */
static const char *const interpreter_prefixes[] = {"Py",   "_Py",   "jl_", "ijl_",  "R_",  "Rf_",
                                                   "lua_", "luaL_", "rb_", "Perl_", "PL_", "napi_"};

static bool is_part_of_driver(const char *name) {
  return text_is(name, "libcuda.so.1") || text_after(name, "libnvidia-");
}

/* The driver's libraries are reported apart, as they may be missing only from this machine. */
static void check_dependencies(const struct examination *exam, const struct module *module, bool of_driver) {
  struct words names = {0}, troubles = {0};
  const struct dependency *first = NULL;
  VECTOR_EACH (struct dependency, dependency, &module->dependencies) {
    if (dependency->module || is_part_of_driver(dependency->name) != of_driver)
      continue;
    first = first ? first : dependency;
    POOL_PUSH(&names, dependency->name);
    WORDS_ADD(&troubles, dependency->trouble);
  }
  if (!first)
    return;
  struct finding *finding = finding_add(exam->findings, "missing-library",
                                        of_driver && exam->gpus->elsewhere ? SEVERITY_WARNING : SEVERITY_FAULT, module,
                                        "cannot get %s", words_join(&names, ", "));
  words_add_all(&finding->evidence, &troubles);
  finding_note(finding, "searched %s", first->searched.count ? words_join(&first->searched, ", ") : first->name);
  finding_conclude(finding, WILL_NOT_LOAD,
                   of_driver ? "install the NVIDIA driver, or run where it is installed"
                             : "install what is missing, add its folder to the RUNPATH or LD_LIBRARY_PATH, or name "
                               "the file or wheel that has it first");
}

static bool all_is_loaded(const struct module *module) {
  VECTOR_EACH (struct module *, other, &module->root->tree)
    VECTOR_EACH (struct dependency, dependency, &(*other)->dependencies)
      if (!dependency->module)
        return false;
  return true;
}

static bool lacks_version(const struct module *module, const struct version *version) {
  const struct dependency *dependency = version && version->file ? module_dependency(module, version->file) : NULL;
  return dependency && dependency->module && !version->weak && binary_has_version(dependency->module->binary, NULL) &&
         !binary_has_version(dependency->module->binary, version->name);
}

static void conclude_rival(struct finding *finding, const struct dependency *dependency, const char *effect) {
  finding_note(finding, "%s is %s (%s), which is %s", dependency->name, dependency->module->shown, dependency->found_by,
               runtime_describe(dependency->module->binary));
  finding_conclude(finding, effect,
                   "load this library first, or preload the runtime that it was built for; or rebuild it with gpuld's "
                   "drivers, whose offloading needs no particular OpenMP runtime");
}

static void check_versions(const struct examination *exam, const struct module *module,
                           const struct dependency *dependency) {
  struct words missing = {0};
  VECTOR_EACH (struct version, version, &module->binary->versions)
    if (version->file && text_is(version->file, dependency->name) && lacks_version(module, version))
      POOL_PUSH(&missing, version->name);
  if (!missing.count)
    return;
  bool is_rival = runtime_family_of(dependency->module->binary) != RUNTIME_NONE;
  struct finding *finding = finding_add(exam->findings, is_rival ? "rival-runtime" : "missing-version", SEVERITY_FAULT,
                                        module, "needs version %s of %s, which the copy that it gets lacks",
                                        words_join(&missing, ", "), dependency->name);
  const char *effect = text_format(WILL_NOT_LOAD ": version `%s' not found", missing.items[0]);
  if (is_rival) {
    conclude_rival(finding, dependency, effect);
    return;
  }
  finding_note(finding, "%s is %s (%s)", dependency->name, dependency->module->shown, dependency->found_by);
  finding_conclude(finding, effect, "put a newer copy first, or rebuild against this one");
}

static bool comes_from_interpreter(const struct process *process, const char *name) {
  for (size_t i = 0; !process->program && i < COUNT_OF(interpreter_prefixes); i++)
    if (text_after(name, interpreter_prefixes[i]))
      return true;
  return false;
}

static const char *defined_out_of_scope(const struct files *files, const struct host_symbol *symbol) {
  VECTOR_EACH (struct opened, file, &files->opened)
    if (binary_definition(file->binary, symbol->name, host_symbol_version(symbol)))
      return files_show(files, file->path);
  return NULL;
}

/* The dependency that was meant to define a runtime's call, if there is one. */
static const struct dependency *runtime_for(const struct module *module, const struct host_symbol *symbol) {
  const struct dependency *dependency = symbol->version && symbol->version->file && is_runtime_call(symbol->name)
                                            ? module_dependency(module, symbol->version->file)
                                            : NULL;
  return dependency && dependency->module ? dependency : NULL;
}

enum lack {
  LACK_DEVICE_LINK,
  LACK_OFFLOAD_FLAGS,
  LACK_IN_RUNTIME,
  LACK_ANYWHERE,
  LACK_IN_SCOPE,
  LACK_OF_LINK,
  LACK_COUNT
};

/* A module's symbols that are missing for one reason, and what the first of them shows. */
struct lacking {
  struct words names;
  const char *definer;
  const struct dependency *runtime;
};

static enum lack lack_of(const struct module *module, const struct host_symbol *symbol, bool defined_elsewhere) {
  if (defined_elsewhere && module->root->mode == LOAD_UNKNOWN)
    return LACK_IN_SCOPE;
  if (text_after(symbol->name, "__cudaRegisterLinkedBinary") || text_after(symbol->name, "__fatbinwrap"))
    return LACK_DEVICE_LINK;
  if (runtime_for(module, symbol))
    return LACK_IN_RUNTIME;
  if (text_after(symbol->name, "__offload_") || is_runtime_call(symbol->name))
    return LACK_OFFLOAD_FLAGS;
  return defined_elsewhere ? LACK_IN_SCOPE : LACK_ANYWHERE;
}

static void report_lack(const struct examination *exam, const struct module *module, enum lack lack,
                        const struct lacking *lacking) {
  static const struct {
    const char *kind, *summary, *effect, *fix;
  } texts[] = {
      [LACK_DEVICE_LINK] = {"no-device-link", "has relocatable CUDA code that was never device-linked", WILL_NOT_LOAD,
                            "link it with gpuld-c++ or nvcc, or add the object from `nvcc -dlink`; in CMake, set "
                            "CUDA_RESOLVE_DEVICE_SYMBOLS"},
      [LACK_OFFLOAD_FLAGS] = {"offload-flags-lost", "was compiled for OpenMP or OpenACC, but not linked for it",
                              FAILS_AT_USE,
                              "pass the compiler's -fopenacc, -fopenmp, -acc or -mp and its offload flags to the link "
                              "too, as through LDFLAGS"},
      [LACK_IN_RUNTIME] = {"rival-runtime", "makes calls that the OpenMP runtime that it gets lacks", FAILS_AT_USE,
                           NULL},
      [LACK_ANYWHERE] = {"undefined-symbol", "needs symbols that nothing defines", FAILS_AT_USE,
                         "link the library that defines them; if it is a plugin, name its program first"},
      [LACK_IN_SCOPE] = {"undefined-symbol", "needs symbols from a file that is not in its scope",
                         "it will not load unless that file is loaded first, with RTLD_GLOBAL",
                         "link against that file, or load it first with RTLD_GLOBAL"},
      [LACK_OF_LINK] = {"undefined-symbol", "needs symbols from a library that it was not linked against",
                        "it will not load if that library is loaded with RTLD_LOCAL, as Python's imports are",
                        "link against that library"},
  };
  bool may_work = lack == LACK_OF_LINK || (lack == LACK_IN_SCOPE && module->root->mode == LOAD_UNKNOWN);
  struct finding *finding = finding_add(exam->findings, texts[lack].kind, may_work ? SEVERITY_WARNING : SEVERITY_FAULT,
                                        module, "%s", texts[lack].summary);
  finding_note(finding, "undefined: %s", text_some_names(&lacking->names));
  if (lacking->definer)
    finding_note(finding, "%s defines the first", lacking->definer);
  if (lack == LACK_IN_RUNTIME)
    conclude_rival(finding, lacking->runtime, texts[lack].effect);
  else
    finding_conclude(finding, texts[lack].effect, texts[lack].fix);
}

/* What the process starts with is in every scope. Any other library is there only because of how it was loaded. */
static bool binds_by_luck(const struct process *process, const struct module *module, const struct module *provider,
                          const struct host_symbol *symbol) {
  return provider->root != module->root && provider->root->global_count && provider->root != process->program &&
         !modules_find(&module->root->tree, symbol->name, host_symbol_version(symbol));
}

static void check_symbols(const struct examination *exam, struct module *module) {
  const struct process *process = exam->process;
  struct lacking lacks[LACK_COUNT] = {0};
  bool complete = all_is_loaded(module);
  VECTOR_EACH (struct host_symbol, symbol, &module->binary->symbols) {
    if (symbol->defined || symbol->weak || !symbol->relocated || lacks_version(module, symbol->version))
      continue;
    const struct module *provider = process_bind_symbol(process, module, symbol);
    if (provider ? !binds_by_luck(process, module, provider, symbol) : comes_from_interpreter(process, symbol->name))
      continue;
    const char *definer = provider ? provider->shown : defined_out_of_scope(process->files, symbol);
    enum lack lack = provider ? LACK_OF_LINK : lack_of(module, symbol, definer != NULL);
    bool tells_of_link = lack == LACK_DEVICE_LINK || text_after(symbol->name, "__offload_");
    /* A missing library may be the one to define it, and a running process has got past the question. */
    if ((!complete && !tells_of_link) || (definer && process->mapped.count))
      continue;
    if (!lacks[lack].names.count)
      lacks[lack] = (struct lacking){.definer = definer, .runtime = runtime_for(module, symbol)};
    POOL_PUSH(&lacks[lack].names, symbol->name);
  }
  for (enum lack lack = 0; lack < LACK_COUNT; lack++)
    if (lacks[lack].names.count)
      report_lack(exam, module, lack, &lacks[lack]);
}

static void report_text_relocations(const struct examination *exam, const struct module *module) {
  struct finding *finding =
      finding_add(exam->findings, "text-relocations", SEVERITY_WARNING, module, "has text relocations");
  bool is_from_gcc = binary_imports(module->binary, "GOMP_offload_register_ver");
  finding_note(finding, "its dynamic section has TEXTREL%s",
               is_from_gcc ? ", which GCC's offload table causes even with -fPIC" : "");
  finding_conclude(
      finding, "ld.so must write to its read-only pages, so it will not load where SELinux or a sandbox forbids that",
      is_from_gcc ? "rebuild it with gpuld's drivers"
                  : "compile every object with -fPIC, and link with -z text to find the one at fault");
}

void check_loading(const struct examination *exam, struct module *module) {
  check_dependencies(exam, module, false);
  check_dependencies(exam, module, true);
  VECTOR_EACH (struct dependency, dependency, &module->dependencies)
    if (dependency->module)
      check_versions(exam, module, dependency);
  check_symbols(exam, module);
  if (module->binary->text_relocations)
    report_text_relocations(exam, module);
}
