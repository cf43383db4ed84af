/* cudart knows a kernel or variable by the address of its host twin, and an `nvcc -dc` object by a function named for
 * it. When ld.so merges those across libraries, one library's code is registered or launched in place of another's. */
#include "cli/checks/checks.h"
#include "cli/model/device_units.h"
#include "cli/model/runtimes.h"

#define REGISTER_PREFIX "__cudaRegisterLinkedBinary"
#define WRAPPER_PREFIX "__fatbinwrap"
#define PAGES_KEPT (8 << 20)
/* Past this much device code, calls through pointers are not looked for. */
#define MOST_UNPACKED (16 << 20)

static bool has_cuda_code(const struct module *module) {
  return binary_section(module->binary, LINKED_FATBIN_SECTION).size ||
         binary_section(module->binary, RELOCATABLE_FATBIN_SECTION).size;
}

static const char *architectures_of(const struct module *module) {
  struct words names = device_code_architectures(device_code_of(module->binary));
  return words_join(&names, " ");
}

static bool has_static_cudart(const struct module *module) {
  return has_cuda_code(module) && !binary_imports(module->binary, "__cudaRegisterFatBinary __cudaUnregisterFatBinary");
}

/* NVIDIA's device runtime is in every device link, under one name, and is made for that. */
static bool holds_object(const struct module *module, const char *id) {
  return !strstr(id, "cuda_device_runtime") && binary_defines(module->binary, text_format(WRAPPER_PREFIX "%s", id));
}

static void check_registrations(const struct examination *exam, struct module *module, struct module *other) {
  struct words merged = {0}, apart = {0};
  VECTOR_EACH (struct host_symbol, symbol, &module->binary->symbols) {
    const char *id = text_after(symbol->name, REGISTER_PREFIX);
    if (!id || !holds_object(module, id) || !holds_object(other, id))
      continue;
    struct words *list = process_bind_symbol(exam->process, module, symbol) == other ? &merged : &apart;
    POOL_PUSH(list, symbol->name);
  }
  if (!merged.count && (!apart.count || other->number > module->number))
    return;
  struct finding *finding =
      finding_add(exam->findings, "registered-twice", merged.count ? SEVERITY_FAULT : SEVERITY_WARNING, module,
                  "holds a CUDA object that %s holds too", other->shown);
  finding_note(finding, merged.count ? "%s binds to the other library" : "both define %s",
               text_some_names(merged.count ? &merged : &apart));
  finding_conclude(finding,
                   merged.count ? "the object is registered twice with the other's image, and this one's may never be: "
                                  "expect an invalid handle or an invalid device function"
                                : "each has its own copy of the object's device variables, and with RTLD_GLOBAL the "
                                  "object would be registered twice",
                   "put the object in one library, and link both with gpuld-c++ so that the other can call it");
}

/* A mangled name among the read-only strings is one that nvcc's code registers; nothing else puts one there. */
static struct words registered_names(const struct binary *binary, struct table *candidates) {
  struct words names = {0};
  struct view rest = binary_section(binary, ".rodata"), name;
  size_t at_last_drop = rest.size;
  for (const char *start; rest.size && (start = memmem(rest.data, rest.size, "_Z", 2));) {
    if (!view_skip(&rest, (size_t)(start - rest.data)) || !view_split(&rest, 0, &name))
      break;
    const char *found = table_get(candidates, name);
    if (found) {
      POOL_PUSH(&names, found);
      table_remove(candidates, name);
    }
    if (at_last_drop - rest.size > PAGES_KEPT) {
      binary_drop_pages(binary);
      at_last_drop = rest.size;
    }
  }
  return names;
}

/* Thrust's and CUB's host functions are handed kernels to launch, and their unique variables remember facts about
 * kernels for the whole process. */
static bool handles_kernels(const struct host_symbol *symbol, bool architectures_differ) {
  if (!strstr(symbol->name, "N3cub") && !strstr(symbol->name, "6thrust"))
    return false;
  if (symbol->unique)
    return architectures_differ && strstr(symbol->name, "PerDeviceAttributeCache");
  return strstr(symbol->name, "triple_chevron") || strstr(symbol->name, "Dispatch");
}

static void check_kernels(const struct examination *exam, struct module *module, struct module *other) {
  struct table *stubs = pool_table();
  struct words helpers = {0};
  const char *ours = architectures_of(module), *theirs = architectures_of(other);
  bool differ = !text_is(ours, theirs), own_cudarts = has_static_cudart(module) || has_static_cudart(other);
  VECTOR_EACH (struct host_symbol, symbol, &module->binary->symbols) {
    if (!symbol->defined || !symbol->relocated || !binary_symbol(other->binary, symbol->name) ||
        process_bind_symbol(exam->process, module, symbol) != other)
      continue;
    if ((differ || own_cudarts) && handles_kernels(symbol, differ))
      POOL_PUSH(&helpers, symbol->name);
    pool_put(stubs, view_of_string(symbol->name), symbol->name);
  }
  struct words kernels = stubs->count ? registered_names(module->binary, stubs) : (struct words){0};
  if (!kernels.count && !helpers.count)
    return;
  struct finding *finding =
      finding_add(exam->findings, "shared-kernels", differ || own_cudarts ? SEVERITY_FAULT : SEVERITY_WARNING, module,
                  "its %s interposed by %s", kernels.count ? "kernels are" : "Thrust or CUB code is", other->shown);
  finding_note(finding, "bound to the other library: %s", text_some_names(kernels.count ? &kernels : &helpers));
  if (differ)
    finding_note(finding, "this one is built for %s, and the other for %s", ours, theirs);
  if (own_cudarts)
    finding_note(finding, "they do not share a cudart");
  finding_conclude(finding,
                   differ || own_cudarts
                       ? "a launch may use the other's code, settings or cudart: expect an invalid "
                         "device function, or wrong results with no error"
                       : "both launch one library's copy, which is right only if the two are the same",
                   "build both for the same architectures with -cudart shared, or hide their templates with a version "
                   "script; for Thrust, give each its own THRUST_CUB_WRAPPED_NAMESPACE");
}

static bool read_pointer_use(const struct module *module, struct unit_contents *use) {
  const struct device_code *code = device_code_of(module->binary);
  uint64_t size = 0;
  VECTOR_EACH (struct unit, unit, &code->units)
    size += unit->forms.items[0].plain_size;
  *use = (struct unit_contents){0};
  for (size_t i = 0; i < code->units.count && size <= MOST_UNPACKED; i++) {
    struct unit_contents contents;
    struct error *error = unit_contents(module->binary, &code->units.items[i], true, &contents);
    use->takes_addresses |= error || contents.takes_addresses;
    use->calls_indirectly |= contents.calls_indirectly;
    error_free(error);
  }
  return size <= MOST_UNPACKED;
}

static void check_pointers(const struct examination *exam, const struct module *module) {
  struct unit_contents use;
  if (!read_pointer_use(module, &use) || !use.calls_indirectly || use.takes_addresses)
    return;
  struct finding *finding = finding_add(exam->findings, "foreign-function-pointer", SEVERITY_WARNING, module,
                                        "its device code calls functions of another library through pointers");
  finding_note(finding, "it makes indirect or virtual calls, and takes no function's address");
  finding_conclude(finding,
                   "CUDA does not support calls between images: the call may crash, be skipped or give wrong values",
                   "compile both libraries with -dc and link them with gpuld-c++, or device-link them into one");
}

static bool is_nvidia_openacc(const struct module *module) {
  return runtime_family_of(module->binary) == RUNTIME_NONE &&
         binary_imports(module->binary, "__pgi_uacc_enter __pgi_uacc_computestart2 __pgi_uacc_launch");
}

static void check_late_loading(const struct examination *exam, const struct module *module) {
  if (!is_nvidia_openacc(module) || !binary_section(module->binary, RELOCATABLE_FATBIN_SECTION).size)
    return;
  VECTOR_EACH (struct module *, earlier, &exam->process->modules) {
    if ((*earlier)->root == module->root)
      return;
    if (!is_nvidia_openacc(*earlier))
      continue;
    struct finding *finding = finding_add(exam->findings, "loaded-late", SEVERITY_WARNING, module,
                                          "has relocatable OpenACC code, and is loaded after %s", (*earlier)->shown);
    finding_note(finding, "both call the OpenACC runtime of NVIDIA's HPC compilers");
    finding_conclude(finding,
                     "if a region runs before it is loaded, its kernels and declared variables may not be found",
                     "load both before running either, or rebuild it with -gpu=nordc or with gpuld's drivers");
    return;
  }
}

static bool is_users_cuda(const struct module *module) {
  return has_cuda_code(module) && !binary_is_from_toolkit(module->binary);
}

/* gpuld's runtime keeps relocatable objects apart itself, and leaves linked ones to cudart. */
static bool leaves_code_to_cudart(const struct module *module) {
  return !binary_is_gpuld_linked(module->binary) || binary_section(module->binary, LINKED_FATBIN_SECTION).size;
}

void check_cuda(const struct examination *exam, struct module *module) {
  if (!is_users_cuda(module) || !leaves_code_to_cudart(module))
    return;
  VECTOR_EACH (struct module *, other, &exam->process->modules) {
    if (*other != module && is_users_cuda(*other)) {
      check_registrations(exam, module, *other);
      check_kernels(exam, module, *other);
    }
  }
  if (!binary_is_gpuld_linked(module->binary))
    check_pointers(exam, module);
  check_late_loading(exam, module);
}

void check_cudart_copies(const struct examination *exam) {
  struct modules copies = {0};
  VECTOR_EACH (struct module *, module, &exam->process->modules)
    if (binary_defines((*module)->binary, "__cudaRegisterFatBinary") ||
        (is_users_cuda(*module) && has_static_cudart(*module)))
      POOL_PUSH(&copies, *module);
  if (copies.count < 2)
    return;
  struct finding *finding = finding_add(exam->findings, "several-cudarts", SEVERITY_WARNING, copies.items[1],
                                        "the process has %zu copies of the CUDA runtime", copies.count);
  VECTOR_EACH (struct module *, copy, &copies)
    finding_note(finding, has_cuda_code(*copy) ? "one is linked into %s" : "one is %s", (*copy)->shown);
  finding_conclude(finding,
                   "memory and streams pass between them, but each knows only its own kernels, symbols and last error",
                   "if libraries hand each other kernels or device symbols, link them all with -cudart shared");
}
