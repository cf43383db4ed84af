#include "cli/checks/checks.h"
#include "cli/model/device_units.h"
#include "cli/report/output.h"

#define NO_CODE_EFFECT "its launches fail with no kernel image, an invalid device function or an invalid device symbol"

enum fit { FIT_NONE, FIT_WITH_NEWER_DRIVER, FIT_RUNS };

static enum fit fit_of(const struct unit *unit, unsigned sm, unsigned driver) {
  enum fit best = FIT_NONE;
  VECTOR_EACH (struct fatbin_entry, form, &unit->forms) {
    if (form->kind == FATBIN_LTO_IR || !fatbin_entry_runs_on(form, sm))
      continue;
    if (form->kind == FATBIN_CUBIN || !driver || form->version <= driver_newest_ptx(driver))
      return FIT_RUNS;
    best = FIT_WITH_NEWER_DRIVER;
  }
  return best;
}

static bool has_form(const struct unit *unit, bool (*matches)(const struct fatbin_entry *form)) {
  VECTOR_EACH (struct fatbin_entry, form, &unit->forms)
    if (matches(form))
      return true;
  return false;
}

static bool is_ptx(const struct fatbin_entry *form) {
  return form->kind == FATBIN_PTX;
}
static bool is_specialised(const struct fatbin_entry *form) {
  return form->suffix != 0;
}

/* The units of a file that hold something, by how they fit one GPU. */
struct tally {
  size_t counts[FIT_RUNS + 1];
  const struct unit *first[FIT_RUNS + 1];
  bool specialised;
};

/* A device link leaves only machine code, but the driver can link the objects again from their PTX. */
static bool can_be_linked_again(const struct device_code *code, unsigned sm, unsigned driver) {
  bool any = false;
  VECTOR_EACH (struct unit, unit, &code->units) {
    if (unit->kind == UNIT_RELOCATABLE && fit_of(unit, sm, driver) != FIT_RUNS)
      return false;
    any |= unit->kind == UNIT_RELOCATABLE;
  }
  return any;
}

static struct tally tally_units(struct binary *binary, unsigned sm, unsigned driver) {
  const struct device_code *code = device_code_of(binary);
  struct tally tally = {0};
  bool excuses_one = !binary_is_gpuld_linked(binary) && can_be_linked_again(code, sm, driver);
  VECTOR_EACH (struct unit, unit, &code->units) {
    enum fit fit = fit_of(unit, sm, driver);
    bool is_only_lto = unit->forms.count == 1 && unit->forms.items[0].kind == FATBIN_LTO_IR;
    if (is_only_lto || (!tally.counts[fit] && unit_is_empty(binary, unit)))
      continue;
    if (fit != FIT_RUNS && excuses_one && !has_form(unit, is_ptx)) {
      excuses_one = false;
      continue;
    }
    if (!tally.counts[fit]++)
      tally.first[fit] = unit;
    tally.specialised |= has_form(unit, is_specialised);
  }
  binary_drop_pages(binary);
  return tally;
}

static void note_example(struct finding *finding, const struct binary *binary, const struct unit *unit) {
  struct unit_contents contents;
  struct words forms = unit_architectures(unit);
  error_free(unit_contents(binary, unit, false, &contents));
  const char *name = unit->source             ? unit->source
                     : contents.kernels.count ? text_format("the object with %s", text_some_names(&contents.kernels))
                                              : "one object";
  finding_note(finding, "%s has only %s", name, words_join(&forms, " "));
}

static void check_gpu(const struct examination *exam, const struct module *module, unsigned sm) {
  struct binary *binary = module->binary;
  unsigned driver = exam->gpus->driver;
  struct tally tally = tally_units(binary, sm, driver);
  bool some_run = tally.counts[FIT_RUNS] != 0, is_gpuld = binary_is_gpuld_linked(binary);
  if (some_run && binary_is_from_toolkit(binary))
    return;
  /* A library with code for single GPUs is likely to choose among its kernels; gpuld links them all. */
  enum severity severity = some_run && tally.specialised && !is_gpuld ? SEVERITY_WARNING : SEVERITY_FAULT;
  const char *rebuild = text_format("rebuild it with nvcc's -arch=sm_%u, or -gpu=cc%u", sm, sm);
  if (tally.counts[FIT_NONE]) {
    struct finding *finding = finding_add(exam->findings, "no-code-for-gpu", severity, module,
                                          some_run ? "part of it has no code for sm_%u" : "has no code for sm_%u", sm);
    note_example(finding, binary, tally.first[FIT_NONE]);
    finding_conclude(finding, NO_CODE_EFFECT, rebuild);
  }
  if (tally.counts[FIT_WITH_NEWER_DRIVER]) {
    const struct unit *unit = tally.first[FIT_WITH_NEWER_DRIVER];
    /* gpuld falls back on the toolkit's linker. */
    struct finding *finding = finding_add(exam->findings, "driver-too-old", is_gpuld ? SEVERITY_WARNING : severity,
                                          module, "has only PTX for sm_%u, and it is newer than the driver", sm);
    unsigned version = 0, newest = driver_newest_ptx(driver);
    VECTOR_EACH (struct fatbin_entry, form, &unit->forms)
      version = is_ptx(form) ? form->version : version;
    finding_note(finding, "it has PTX %u.%u; a driver for CUDA %s compiles up to %u.%u", version / 10, version % 10,
                 cuda_version_text(driver), newest / 10, newest % 10);
    finding_conclude(finding,
                     is_gpuld ? "it runs only where a toolkit's nvJitLink can be found"
                              : "its launches fail: the PTX was compiled with an unsupported toolchain",
                     text_format("upgrade the NVIDIA driver, or %s", rebuild));
  }
}

/* The major version of the CUDA that a file was built with, told by its cudart's name or its PTX; 0 when unknown. */
static unsigned toolkit_of(struct binary *binary, const char **evidence) {
  VECTOR_EACH (const char *, name, &binary->needed) {
    const char *suffix = text_after(*name, "libcudart") ? strstr(*name, ".so.") : NULL;
    if (suffix) {
      *evidence = text_format("it needs %s", *name);
      return (unsigned)strtoul(suffix + strlen(".so."), NULL, 10);
    }
  }
  VECTOR_EACH (struct unit, unit, &device_code_of(binary)->units) {
    VECTOR_EACH (struct fatbin_entry, form, &unit->forms) {
      if (is_ptx(form) && (unit->kind == UNIT_LINKED || unit->kind == UNIT_RELOCATABLE)) {
        *evidence = text_format("it has PTX %u.%u", form->version / 10, form->version % 10);
        return form->version / 10 + CUDA_MAJOR_AHEAD_OF_PTX;
      }
    }
  }
  return 0;
}

static void check_toolkit(const struct examination *exam, const struct module *module) {
  const char *evidence = NULL;
  unsigned driver = exam->gpus->driver, major = driver ? toolkit_of(module->binary, &evidence) : 0;
  if (major <= driver / 100)
    return;
  struct finding *finding = finding_add(exam->findings, "driver-too-old", SEVERITY_FAULT, module,
                                        "is built with CUDA %u, which is newer than the driver", major);
  finding_note(finding, "%s; the driver supports CUDA %s", evidence, cuda_version_text(driver));
  finding_conclude(finding, "every CUDA call fails: the driver version is insufficient for the runtime version",
                   "upgrade the NVIDIA driver, or rebuild it with an older toolkit");
}

void check_architecture(const struct examination *exam, struct module *module) {
  const struct device_code *code = device_code_of(module->binary);
  if (code->damage)
    finding_from_message(exam->findings, "unreadable-device-code", SEVERITY_FAULT, module, code->damage,
                         "its kernels cannot be loaded", "install or build it again");
  VECTOR_EACH (unsigned, sm, &exam->gpus->architectures)
    check_gpu(exam, module, *sm);
  check_toolkit(exam, module);
}
