#include "cli/commands/commands.h"
#include "cli/input/gpu.h"
#include "cli/input/inputs.h"
#include "cli/model/device_units.h"
#include "cli/model/resolver.h"
#include "cli/report/listing.h"
#include "device/jit.h"
#include "link/compile.h"
#include "link/part_compile.h"

static const char *const unit_kinds[] = {[UNIT_GPULD] = "gpuld",
                                         [UNIT_RELOCATABLE] = "cuda-relocatable",
                                         [UNIT_LINKED] = "cuda",
                                         [UNIT_GCC_IMAGE] = "gcc",
                                         [UNIT_LLVM_IMAGE] = "clang"};
static const char *const symbol_kinds[] = {
    [SYMBOL_KERNEL] = "kernel", [SYMBOL_FUNCTION] = "function", [SYMBOL_VARIABLE] = "variable"};

static void add_problem(struct listed_library *listed, struct error *error) {
  if (error)
    POOL_PUSH(&listed->problems, text_format("%s", error->message));
  error_free(error);
}

/* The toolkit's libraries have thousands of objects, which are only counted unless all are asked for. */
static void list_objects(struct binary *binary, bool all, struct listed_library *listed) {
  const struct device_code *code = device_code_of(binary);
  bool only_count = !all && binary_is_from_toolkit(binary);
  listed->architectures = device_code_architectures(code);
  if (code->damage)
    POOL_PUSH(&listed->problems, code->damage);
  VECTOR_EACH (struct unit, unit, &code->units) {
    if (!all && !only_count && unit_is_empty(binary, unit))
      continue;
    listed->object_count++;
    if (only_count)
      continue;
    struct unit_contents contents;
    struct error *error = unit_contents(binary, unit, false, &contents);
    if (error && error->kind == ERROR_NO_CODE) /* LTO-IR, which only NVIDIA's tools can read */
      error_free(error);
    else
      add_problem(listed, error);
    POOL_PUSH(&listed->objects,
              (struct listed_object){unit_kinds[unit->kind], unit->source, unit_architectures(unit), contents.kernels});
  }
  binary_drop_pages(binary);
}

static const char *binding_name(const struct binding *binding) {
  if (!binding->definition)
    return binding->failure ? "failed" : "driver";
  return binding->definition->object->is_device_runtime ? "support" : "library";
}

static struct error *list_symbols(struct resolver *resolver, struct module *module, struct listed_library *listed) {
  struct bindings bindings;
  TRY(resolver_bindings(resolver, module, &bindings));
  VECTOR_EACH (struct binding, binding, &bindings) {
    const struct symbol *symbol = binding->symbol, *definition = binding->definition;
    if (binding->failure)
      POOL_PUSH(&listed->problems, binding->failure);
    else if ((symbol->defined && symbol->kind == SYMBOL_KERNEL) ||
             (!definition && view_starts_with(symbol->name, "gpuld_")))
      continue; /* the second are the prelude's and the device library's own */
    const struct module *provider = definition ? definition->object->library->owner : NULL;
    POOL_PUSH(&listed->symbols, (struct listed_symbol){text_of_view(symbol->name), symbol_kinds[symbol->kind],
                                                       binding_name(binding), provider ? provider->shown : NULL});
  }
  return NULL;
}

/* The same steps as at the first launches, so the runtime later finds the image and every part in the cache. */
static struct error *link_library(const struct part_source *source, uint64_t *size) {
  struct buffer cubin = {0};
  struct error *error = plan_compile(source->plan, source->device, source->library->sm, &cubin);
  *size = cubin.size;
  buffer_free(&cubin);
  TRY(error);
  TRY(parts_cut(source->parts, source->plan, source->library));
  return parts_compile(source, size);
}

static struct error *link_module(struct resolver *resolver, struct module *module, struct device *device,
                                 struct listed_library *listed) {
  struct library *library;
  struct plan plan = {0};
  struct parts parts = {0};
  uint64_t size = 0;
  TRY(resolver_library(resolver, module, &library));
  struct error *error = plan_add_library(&plan, library, &resolver->scope);
  if (!error && !(error = link_library(&(struct part_source){&parts, &plan, library, device}, &size)) && size) {
    listed->linked_for = resolver->sm;
    listed->image_size = size;
  }
  parts_free(&parts, NULL);
  plan_free(&plan);
  return error;
}

struct linking {
  unsigned sm;
  struct device *device; /* null for the toolkit's linker */
  struct device_scope entered;
};

static struct error *linking_begin(const struct arguments *arguments, struct linking *linking) {
  char identity[JIT_IDENTITY_SIZE];
  struct gpus gpus = gpus_choose(arguments);
  *linking = (struct linking){.sm = gpus.architectures.count ? gpus.architectures.items[0] : 0};
  if (!arguments->link)
    return NULL;
  if (!linking->sm)
    return error_new(ERROR_USAGE, "there is no GPU here, so --link needs --arch, such as --arch sm_90");
  if (gpus.elsewhere)
    return jit_identity(NULL, identity); /* fails when there is no toolkit */
  TRY(device_open(DEVICE_NVIDIA, 0, &linking->device));
  return device_enter(linking->device, &linking->entered);
}

static void linking_end(const struct linking *linking) {
  if (!linking->device)
    return;
  device_leave(linking->device, &linking->entered);
  device_close(linking->device);
}

/* False when something is missing or does not bind. */
static bool list_process(const struct arguments *arguments, const struct linking *linking, struct process *process) {
  struct listing listing = {process, pool_allocate(process->modules.count * sizeof *listing.libraries)};
  struct resolver resolver = resolver_open(process, linking->sm);
  bool sound = true;
  VECTOR_EACH (struct module *, each, &process->modules) {
    struct module *module = *each;
    struct listed_library *listed = &listing.libraries[module->number];
    list_objects(module->binary, arguments->all, listed);
    if (binary_is_gpuld_linked(module->binary) && !listed->problems.count)
      add_problem(listed, list_symbols(&resolver, module, listed));
    if (binary_is_gpuld_linked(module->binary) && !listed->problems.count && arguments->link)
      add_problem(listed, link_module(&resolver, module, linking->device, listed));
    sound &= !listed->problems.count;
    VECTOR_EACH (struct dependency, dependency, &module->dependencies)
      sound &= dependency->module != NULL;
  }
  resolver_close(&resolver);
  (arguments->json ? listing_print_json : listing_print_text)(&listing);
  return sound;
}

enum exit_status command_ldd(const struct arguments *arguments) {
  if (!arguments->files.count && !arguments->pid)
    return print_error(error_new(ERROR_USAGE, "ldd needs a file or --pid; see `gpuld ldd --help`"));
  struct linking linking;
  struct error *error = linking_begin(arguments, &linking);
  if (error)
    return print_error(error);
  struct inputs *inputs = inputs_load(arguments);
  bool sound = true;
  if (arguments->json) {
    json_begin("ldd");
    json_array("libraries");
  }
  VECTOR_EACH (struct process *, process, &inputs->processes)
    sound &= list_process(arguments, &linking, *process);
  if (arguments->json) {
    json_close();
    json_strings("errors", &inputs->errors);
    json_end();
  }
  linking_end(&linking);
  VECTOR_EACH (const char *, line, &inputs->errors)
    print_trouble(*line);
  return inputs->errors.count ? STATUS_TROUBLE : sound ? STATUS_CLEAN : STATUS_FAULT;
}
