/* Libraries that gpuld linked: the errors that its runtime would give at their first launch. */
#include "cli/checks/checks.h"
#include "cli/model/device_units.h"
#include "cli/model/resolver.h"
#include "format/records.h"

#define REFUSED "gpuld refuses its first launch on a GPU, with this message"

static void check_bindings(const struct examination *exam, struct resolver *resolver, struct module *module) {
  struct bindings bindings;
  struct error *error = resolver_bindings(resolver, module, &bindings);
  if (error)
    finding_from_message(exam->findings, "unreadable-device-code", SEVERITY_FAULT, module, error->message, REFUSED,
                         "install or build it again");
  error_free(error);
  VECTOR_EACH (struct binding, binding, &bindings) {
    if (!binding->failure)
      continue;
    const char *marker = text_format(MARKER_PREFIX "%.*s", VIEW_ARGUMENTS(binding->symbol->name));
    bool may_be_supplied = binding->failure_kind == ERROR_UNDEFINED_SYMBOL && module->root->mode == LOAD_UNKNOWN &&
                           modules_find(&exam->process->modules, marker, NULL);
    finding_from_message(exam->findings, "device-symbol", may_be_supplied ? SEVERITY_WARNING : SEVERITY_FAULT, module,
                         binding->failure, REFUSED, "build the libraries again from one version of their sources");
  }
}

void check_device_symbols(const struct examination *exam) {
  struct resolver resolver =
      resolver_open(exam->process, exam->gpus->architectures.count ? exam->gpus->architectures.items[0] : 0);
  VECTOR_EACH (struct module *, module, &exam->process->modules)
    if (binary_is_gpuld_linked((*module)->binary) && !device_code_of((*module)->binary)->damage)
      check_bindings(exam, &resolver, *module);
  resolver_close(&resolver);
}

/* The first copy takes every call that it can. Gives one that goes to another, as happens when that one is newer. */
static const char *call_past_first(const struct process *process, const struct modules *copies) {
  VECTOR_EACH (struct module *, user, &process->modules) {
    VECTOR_EACH (struct host_symbol, symbol, &(*user)->binary->symbols) {
      const struct module *copy =
          !symbol->defined && text_after(symbol->name, "gpuld_") ? process_bind_symbol(process, *user, symbol) : NULL;
      if (copy != copies->items[0] && modules_hold(copies, copy))
        return text_format("`%s` in %s binds to %s", symbol->name, (*user)->shown, copy->shown);
    }
  }
  return NULL;
}

void check_gpuld_copies(const struct examination *exam) {
  struct modules copies = {0};
  VECTOR_EACH (struct module *, module, &exam->process->modules)
    if (binary_defines((*module)->binary, GPULD_ENTRY))
      POOL_PUSH(&copies, *module);
  if (copies.count < 2)
    return;
  const char *stray = call_past_first(exam->process, &copies);
  struct finding *finding = finding_add(exam->findings, "two-runtimes", stray ? SEVERITY_FAULT : SEVERITY_WARNING,
                                        copies.items[1], "the process has %zu copies of gpuld's runtime", copies.count);
  VECTOR_EACH (struct module *, copy, &copies)
    finding_note(finding, "%s comes with %s", (*copy)->shown, (*copy)->root->shown);
  WORDS_ADD(&finding->evidence, stray);
  finding_conclude(
      finding,
      stray ? "each keeps its own device data, so what one library maps is absent in another"
            : "the first serves all libraries; if it were older than they need, or with RTLD_DEEPBIND, each "
              "would keep its own device data",
      "do not bundle the runtime: run auditwheel with --exclude libgpuld.so.0, and depend on gpuld's wheel");
}
