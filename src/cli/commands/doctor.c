#include "cli/checks/checks.h"
#include "cli/commands/commands.h"
#include "cli/input/inputs.h"
#include "cli/model/device_units.h"

static const char *const severity_names[] = {[SEVERITY_WARNING] = "warning", [SEVERITY_FAULT] = "fault"};

struct report {
  struct findings findings;
  struct gpus gpus;
  struct words files;
  size_t counts[SEVERITY_FAULT + 1];
  bool has_device_code;
};

static void examine(struct report *report, struct process *process, struct table *listed) {
  struct examination exam = {process, &report->gpus, &report->findings};
  VECTOR_EACH (struct module *, each, &process->modules) {
    struct module *module = *each;
    check_architecture(&exam, module);
    check_loading(&exam, module);
    check_runtime_calls(&exam, module);
    check_regions(&exam, module);
    check_cuda(&exam, module);
    report->has_device_code |= device_code_of(module->binary)->units.count != 0;
    binary_drop_pages(module->binary);
    if (!table_get(listed, view_of_string(module->shown)))
      POOL_PUSH(&report->files, module->shown);
    pool_put(listed, view_of_string(module->shown), module);
  }
  check_device_symbols(&exam);
  check_gpuld_copies(&exam);
  check_cudart_copies(&exam);
}

static struct words architecture_names(const struct gpus *gpus) {
  struct words names = {0};
  VECTOR_EACH (unsigned, sm, &gpus->architectures)
    POOL_PUSH(&names, text_format("sm_%u", *sm));
  return names;
}

static void print_finding(const struct finding *finding) {
  print(finding->severity == SEVERITY_FAULT ? COLOUR_RED : COLOUR_YELLOW, "%s:", severity_names[finding->severity]);
  print_line(" %s: %s [%s]", finding->file, finding->summary, finding->kind);
  for (size_t i = 0; i < finding->evidence.count; i++)
    print_note(i ? "" : "evidence", finding->evidence.items[i]);
  print_note("effect", finding->effect);
  print_note("fix", finding->fix);
  print_end();
}

static void print_text(const struct report *report) {
  for (int severity = SEVERITY_FAULT; severity >= SEVERITY_WARNING; severity--)
    VECTOR_EACH (struct finding *, finding, &report->findings)
      if ((int)(*finding)->severity == severity)
        print_finding(*finding);
  size_t faults = report->counts[SEVERITY_FAULT], warnings = report->counts[SEVERITY_WARNING];
  struct words architectures = architecture_names(&report->gpus);
  print(faults ? COLOUR_RED : COLOUR_GREEN, "%s", faults ? text_count(faults, "fault") : "no fault");
  if (warnings)
    print(COLOUR_NONE, " and %s", text_count(warnings, "warning"));
  print(COLOUR_NONE, " in %s", text_count(report->files.count, "file"));
  if (report->has_device_code && architectures.count)
    print(COLOUR_NONE, ", judged for %s", words_join(&architectures, " and "));
  else if (report->has_device_code)
    print(COLOUR_NONE, "; there is no GPU here, so give --arch to judge their device code");
  print_end();
}

static void print_json(const struct report *report, const struct words *errors) {
  struct words architectures = architecture_names(&report->gpus);
  json_begin("doctor");
  json_strings("architectures", &architectures);
  json_string("driver", report->gpus.driver ? cuda_version_text(report->gpus.driver) : NULL);
  json_strings("files", &report->files);
  json_array("findings");
  VECTOR_EACH (struct finding *, each, &report->findings) {
    const struct finding *finding = *each;
    json_object(NULL);
    json_string("kind", finding->kind);
    json_string("severity", severity_names[finding->severity]);
    json_string("file", finding->file);
    json_string("summary", finding->summary);
    json_strings("evidence", &finding->evidence);
    json_string("effect", finding->effect);
    json_string("fix", finding->fix);
    json_close();
  }
  json_close();
  json_strings("errors", errors);
  json_end();
}

enum exit_status command_doctor(const struct arguments *arguments) {
  if (!arguments->files.count && !arguments->pid)
    return print_error(error_new(ERROR_USAGE, "doctor needs a file or --pid; see `gpuld doctor --help`"));
  struct inputs *inputs = inputs_load(arguments);
  struct report report = {.gpus = gpus_choose(arguments)};
  struct table *listed = pool_table();
  VECTOR_EACH (struct process *, process, &inputs->processes)
    examine(&report, *process, listed);
  VECTOR_EACH (struct finding *, finding, &report.findings)
    report.counts[(*finding)->severity]++;
  if (arguments->json)
    print_json(&report, &inputs->errors);
  else if (!inputs->errors.count || report.findings.count)
    print_text(&report);
  VECTOR_EACH (const char *, error, &inputs->errors)
    print_trouble(*error);
  if (inputs->errors.count)
    return STATUS_TROUBLE;
  return report.counts[SEVERITY_FAULT] || (arguments->strict && report.findings.count) ? STATUS_FAULT : STATUS_CLEAN;
}
