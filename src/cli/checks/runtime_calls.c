/* Several runtimes define the same entry points, and ld.so gives a library whichever it met first. Taking all of a
 * library's host OpenMP is something that they are made for; taking only a part, or any of NVIDIA's, is not. */
#include "cli/checks/checks.h"
#include "cli/model/runtimes.h"
#include "cli/model/search.h"

#define RIVAL "rival-runtime"

/* The runtime that a call was compiled for. NVIDIA's compilers and GCC's offloading work only with their own. */
static struct module *intended_runtime(const struct module *module, const struct modules *tree,
                                       const struct host_symbol *symbol) {
  bool gcc_offloads = binary_imports(module->binary, GCC_REGION_CALLS);
  VECTOR_EACH (struct module *, other, tree) {
    if (!binary_defines((*other)->binary, symbol->name))
      continue;
    enum runtime_family family = runtime_family_of((*other)->binary);
    if (family == (gcc_offloads ? RUNTIME_GNU : RUNTIME_NVIDIA))
      return *other;
  }
  return modules_find(tree, symbol->name, host_symbol_version(symbol));
}

struct capture {
  struct module *rival, *own;
  bool if_global; /* the rival is outside the library's scope as things stand */
  struct words taken, left;
};

static void sort_calls(const struct process *process, struct module *module, const struct modules *tree,
                       struct capture *capture) {
  bool is_nvidia = runtime_family_of(module->binary) == RUNTIME_NVIDIA;
  VECTOR_EACH (struct host_symbol, symbol, &module->binary->symbols) {
    if (!symbol->relocated || (symbol->defined && !is_nvidia) || !is_runtime_call(symbol->name))
      continue;
    struct module *own = intended_runtime(module, tree, symbol);
    /* NVIDIA's runtime looks for a profiler by a weak reference, which libgomp answers with a stub that exits. */
    if (!own && is_nvidia && text_is(symbol->name, "acc_register_library"))
      own = module;
    if (!own || own == capture->rival)
      continue;
    bool taken = capture->if_global
                     ? binary_definition(capture->rival->binary, symbol->name, host_symbol_version(symbol)) != NULL
                     : process_bind_symbol(process, module, symbol) == capture->rival;
    if (taken && !capture->own)
      capture->own = own;
    struct words *side = taken ? &capture->taken : &capture->left;
    POOL_PUSH(side, symbol->name);
  }
}

static const char *harm_of(const struct capture *capture) {
  enum runtime_family own = runtime_family_of(capture->own->binary), rival = runtime_family_of(capture->rival->binary);
  if (own == RUNTIME_NVIDIA && rival == RUNTIME_GNU)
    return "libgomp means other things by these names: expect a crash, `libgomp: TODO`, or a silent run on the CPU";
  if (own != rival && (own != RUNTIME_GNU || rival != RUNTIME_LLVM))
    return "the two runtimes do not agree on these calls: expect a crash, or a silent run on the CPU";
  if (capture->left.count)
    return "its calls are split between two runtimes that know nothing of each other's threads and devices: expect "
           "wrong results, or a silent run on the CPU";
  return NULL;
}

static void report_capture(const struct examination *exam, const struct module *module, const struct capture *capture) {
  const char *harm = harm_of(capture);
  if (!harm && capture->if_global)
    return;
  struct finding *finding = finding_add(
      exam->findings, RIVAL, harm && !capture->if_global ? SEVERITY_FAULT : SEVERITY_WARNING, module,
      capture->if_global ? "%s captures its calls if that is loaded first with RTLD_GLOBAL" : "%s captures its calls",
      capture->rival->shown);
  finding_note(finding, "%s takes %s", runtime_describe(capture->rival->binary), text_some_names(&capture->taken));
  finding_note(finding, "they were meant for %s", capture->own->shown);
  if (capture->left.count)
    finding_note(finding, "it does not take %s", text_some_names(&capture->left));
  finding_conclude(finding, harm ? harm : "its host threads run on the other runtime, which is made to stand in for it",
                   "load this library before the other runtime, and keep that runtime out of LD_PRELOAD, RTLD_GLOBAL "
                   "and this library's link");
}

/* The first version that libgomp's plugin needs of it and that it lacks, or null. */
static const char *version_lacking(const struct binary *runtime, const struct binary *plugin) {
  VECTOR_EACH (struct version, version, &plugin->versions)
    if (version->file && text_after(version->file, "libgomp") && !binary_has_version(runtime, version->name))
      return version->name;
  return NULL;
}

static void check_libgomp(const struct examination *exam, struct module *module) {
  const struct host_symbol *symbol = binary_symbol(module->binary, "GOMP_offload_register_ver");
  struct module *runtime = symbol && !symbol->defined ? process_bind_symbol(exam->process, module, symbol) : NULL;
  if (!runtime)
    return;
  const char *effect = "its regions run on the CPU, and nothing says so";
  struct dependency search = {.name = LIBGOMP_PLUGIN};
  struct opened plugin;
  bool has_plugin = search_library(exam->process, runtime, &search, &plugin);
  const char *lacking = has_plugin ? version_lacking(runtime->binary, plugin.binary) : NULL;
  if (lacking || !libgomp_can_offload(runtime->binary)) {
    struct finding *finding =
        finding_add(exam->findings, RIVAL, SEVERITY_FAULT, module, "gets a runtime that cannot offload");
    finding_note(finding, "`%s` binds to %s, which is %s", symbol->name, runtime->shown,
                 runtime_describe(runtime->binary));
    if (runtime->root != module->root && runtime->root != runtime)
      finding_note(finding, "that was loaded earlier, with %s", runtime->root->shown);
    if (lacking)
      finding_note(finding, "%s needs its version %s, which it lacks", plugin.path, lacking);
    finding_conclude(
        finding, effect,
        "load this library first, or preload the system's libgomp.so.1; or rebuild it with gpuld's drivers");
  } else if (!has_plugin && !exam->gpus->elsewhere) {
    struct finding *finding = finding_add(exam->findings, "missing-library", SEVERITY_FAULT, module,
                                          "its libgomp cannot get " LIBGOMP_PLUGIN);
    finding_note(finding, "searched %s", words_join(&search.searched, ", "));
    finding_conclude(finding, effect, "install libgomp-plugin-nvptx1, or rebuild it with gpuld's drivers");
  }
}

void check_runtime_calls(const struct examination *exam, struct module *module) {
  bool makes_calls = false;
  VECTOR_EACH (struct host_symbol, symbol, &module->binary->symbols)
    makes_calls |= symbol->relocated && is_runtime_call(symbol->name);
  if (!makes_calls)
    return;
  struct modules tree = module_tree(module);
  VECTOR_EACH (struct module *, other, &exam->process->modules) {
    if (*other == module || runtime_family_of((*other)->binary) == RUNTIME_NONE)
      continue;
    struct capture capture = {.rival = *other};
    sort_calls(exam->process, module, &tree, &capture);
    bool may_come_first = (*other)->number < module->number || module->root->mode == LOAD_UNKNOWN;
    if (!capture.taken.count && may_come_first && !(*other)->is_global && !modules_hold(&tree, *other)) {
      capture = (struct capture){.rival = *other, .if_global = true};
      sort_calls(exam->process, module, &tree, &capture);
    }
    if (capture.taken.count)
      report_capture(exam, module, &capture);
  }
  check_libgomp(exam, module);
}
