#include "cli/checks/checks.h"
#include "cli/model/gcc_image.h"
#include "cli/model/runtimes.h"
#include "cli/report/output.h"

#define TABLES "tables-disagree"
#define RELINK                                                                                                         \
  "link it with -fuse-ld=bfd from objects that all have the same offload flags, or rebuild it with gpuld's drivers"

static void report_no_image(const struct examination *exam, const struct module *module, const char *registration,
                            const char *fix) {
  struct finding *finding = finding_add(exam->findings, "offload-flags-lost", SEVERITY_FAULT, module,
                                        "has offload regions, but no device image");
  finding_note(finding, "it launches regions, and never calls `%s`", registration);
  finding_conclude(finding, "on a machine with a GPU, its regions fail or silently run on the CPU", fix);
}

static bool holds(const struct words *words, const char *text) {
  VECTOR_EACH (const char *, word, words)
    if (text_is(*word, text))
      return true;
  return false;
}

static void check_tables(const struct examination *exam, const struct module *module) {
  struct gcc_image image;
  struct gcc_host_tables host;
  if (!gcc_image_read(module->binary, &image) || !gcc_host_tables_read(module->binary, &host))
    return;
  if (host.regions.count != image.kernels.count || host.variable_count != image.variable_count) {
    struct finding *finding =
        finding_add(exam->findings, TABLES, SEVERITY_FAULT, module, "its host and device tables differ in length");
    finding_note(finding, "the host lists %s and %s", text_count(host.regions.count, "region"),
                 text_count(host.variable_count, "variable"));
    finding_note(finding, "the device image has %s and %s", text_count(image.kernels.count, "kernel"),
                 text_count(image.variable_count, "variable"));
    finding_conclude(finding, "libgomp ends the process at its first use of a GPU: Cannot map target functions",
                     RELINK);
    return;
  }
  for (size_t i = 0; i < host.regions.count; i++) {
    const char *region = host.regions.items[i], *kernel = image.kernels.items[i];
    if (text_is(region, kernel) || !holds(&image.kernels, region))
      continue;
    struct finding *finding =
        finding_add(exam->findings, TABLES, SEVERITY_FAULT, module, "its host and device tables differ in order");
    finding_note(finding, "entry %zu is `%s` on the host, and `%s` on the device", i, region, kernel);
    finding_conclude(finding, "libgomp pairs them by position, so a region launches another's kernel", RELINK);
    return;
  }
}

void check_regions(const struct examination *exam, struct module *module) {
  const struct binary *binary = module->binary;
  if (runtime_family_of(binary) != RUNTIME_NONE)
    return;
  if (binary_imports(binary, GCC_REGION_CALLS) &&
      !binary_imports(binary, "GOMP_offload_register_ver GOMP_offload_register"))
    report_no_image(
        exam, module, "GOMP_offload_register_ver",
        "compile and link with -foffload=nvptx-none and GNU ld, as lld and mold can skip the offload compiler; "
        "or rebuild it with gpuld's drivers");
  if (binary_imports(binary, "__tgt_target_kernel __tgt_target_mapper __tgt_target_teams_mapper") &&
      !binary_imports(binary, "__tgt_register_lib"))
    report_no_image(exam, module, "__tgt_register_lib", "pass -fopenmp and -fopenmp-targets to the link too");
  check_tables(exam, module);
}
