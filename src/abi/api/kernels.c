/* Launching a library's CUDA kernel by name, with no host stub and no cudart. */
#include "abi/api/errors.h"
#include "abi/api/symbols.h"
#include "base/demangle.h"
#include "link/parameters.h"
#include "link/resolve.h"
#include "runtime/target.h"

enum { USUAL_SHARED_SIZE = 48 << 10 }; /* more must be asked for */

_Static_assert((int)PARAMETER_STRUCTURE == GPULD_STRUCTURE && (int)PARAMETER_FLOAT == GPULD_FLOAT &&
                   (int)PARAMETER_INTEGER == GPULD_INTEGER,
               "the two lists of kinds are one");

/* The kernel as it was looked up in one epoch. These are only added, so a launch finds its own without a lock. */
struct binding {
  struct keepsake keepsake;
  struct binding *next;
  uint64_t epoch;
  struct linked_kernel linked;
};

struct gpuld_kernel {
  struct keepsake keepsake;
  const struct symbol *symbol; /* for the GPU on which it was found */
  _Atomic(struct binding *) bindings;
  size_t parameter_count;
  gpuld_parameter parameters[];
};

static struct error *look_up(const struct call *call, const gpuld_kernel *kernel, struct binding *binding) {
  struct residents *residents = call->target->residents;
  struct library *library;
  struct buffer description = {0};
  TRY(symbol_serve(call, kernel->symbol, &library));
  const struct object *object = library_object_of_fatbin(library, kernel->symbol->object->fatbin_offset);
  const struct symbol *symbol = object ? object_symbol(object, kernel->symbol->name) : NULL;
  if (!symbol)
    return symbol_error(ERROR_NO_CODE, kernel->symbol, "was not compiled for this GPU");
  demangle(&description, symbol->name);
  buffer_printf(&description, " in %s", library->path);
  binding->epoch = residents_epoch(residents);
  struct error *error = linker_kernel(residents_linker(residents), symbol, buffer_text(&description), &binding->linked);
  buffer_free(&description);
  return error;
}

static struct error *bind(const struct call *call, gpuld_kernel *kernel, struct binding **bound) {
  uint64_t epoch = residents_epoch(call->target->residents);
  for (*bound = kernel->bindings; *bound; *bound = (*bound)->next)
    if ((*bound)->epoch == epoch)
      return NULL;
  struct binding *binding = calloc(1, sizeof *binding);
  struct error *error = binding ? look_up(call, kernel, binding) : error_no_memory();
  if (error) {
    free(binding);
    return error;
  }
  loaded_keep(symbol_holder(kernel->symbol), &binding->keepsake);
  while (!atomic_compare_exchange_weak(&kernel->bindings, &binding->next, binding))
    continue;
  *bound = binding;
  return NULL;
}

static struct error *make_kernel(const struct symbol *symbol, const struct parameters *parameters,
                                 gpuld_kernel **made) {
  gpuld_kernel *kernel = *made = calloc(1, sizeof *kernel + parameters->all.count * sizeof *kernel->parameters);
  if (!kernel)
    return error_no_memory();
  kernel->symbol = symbol;
  VECTOR_EACH (struct parameter, each, &parameters->all)
    kernel->parameters[kernel->parameter_count++] = (gpuld_parameter){each->offset, each->size, (int)each->kind};
  loaded_keep(symbol_holder(symbol), &kernel->keepsake);
  return NULL;
}

static struct error *find(const struct call *call, void *library, const char *name, gpuld_kernel **kernel) {
  const struct symbol *symbol;
  struct parameters parameters = {0};
  struct binding *binding;
  TRY(symbol_find(call, library, SYMBOL_KERNEL, name, &symbol));
  const struct library_record *record = symbol_holder(symbol)->record;
  struct view fatbins = view_of(record->fatbins_begin, (size_t)(record->fatbins_end - record->fatbins_begin));
  struct error *error = parameters_read(symbol, fatbins, &parameters);
  if (!error)
    error = make_kernel(symbol, &parameters, kernel);
  VECTOR_FREE(&parameters.all);
  return error ? error : bind(call, *kernel, &binding);
}

gpuld_error *gpuld_kernel_find(void *library, const char *name, gpuld_kernel **kernel) {
  struct call call = {0};
  struct device_choice choice;
  struct error *error = require_gpu("a kernel", &choice);
  if (!error)
    error = call_begin(&call, NULL);
  if ((error = call_leave(&call, error ? error : find(&call, library, name, kernel))))
    *kernel = NULL;
  return public_error(error);
}

const gpuld_parameter *gpuld_kernel_parameters(const gpuld_kernel *kernel, size_t *count) {
  *count = kernel->parameter_count;
  return kernel->parameters;
}

static struct error *check_shape(const gpuld_launch *launch, const struct kernel *kernel) {
  static const unsigned most_blocks[] = {INT32_MAX, UINT16_MAX, UINT16_MAX}, most_threads[] = {1024, 1024, 64};
  const unsigned *grid = launch->grid, *block = launch->block;
  bool fits = (uint64_t)block[0] * block[1] * block[2] <= kernel->most_threads;
  for (int axis = 0; axis < 3; axis++)
    fits &= grid[axis] - 1 < most_blocks[axis] && block[axis] - 1 < most_threads[axis];
  if (fits)
    return NULL;
  struct error *error = error_new(ERROR_USAGE, "%s cannot run on a grid of (%u, %u, %u) with blocks of (%u, %u, %u)",
                                  kernel->description, grid[0], grid[1], grid[2], block[0], block[1], block[2]);
  return error_note(error, "limits",
                    "no size may be 0; a grid is at most (%u, %u, %u), and a block %u threads, %u along z",
                    most_blocks[0], most_blocks[1], most_blocks[2], kernel->most_threads, most_threads[2]);
}

static struct error *start(const struct call *call, gpuld_kernel *kernel, const gpuld_launch *launch,
                           const char *arguments) {
  if (launch->gpu >= 0 && launch->gpu != device_number_of(call->device))
    return error_new(ERROR_USAGE, "the kernel's arrays are on GPU %d, and gpuld is using GPU %d", launch->gpu,
                     device_number_of(call->device));
  struct linker *linker = residents_linker(call->target->residents);
  struct binding *binding;
  for (bool is_stale = true; is_stale;) {
    TRY(bind(call, kernel, &binding));
    TRY(linker_hold(linker, &binding->linked, &is_stale));
  }
  const struct kernel *linked = &binding->linked.kernel;
  TRY(check_shape(launch, linked));
  if (launch->shared_size > USUAL_SHARED_SIZE)
    TRY(kernel_allow_shared(call->device, linked, launch->shared_size));
  TRY(linker_note_launch(linker, &binding->linked, launch->stream));
  struct grid grid = {.shared_size = launch->shared_size};
  memcpy(grid.blocks, launch->grid, sizeof grid.blocks);
  memcpy(grid.threads, launch->block, sizeof grid.threads);
  void *parameters[kernel->parameter_count + 1];
  for (size_t i = 0; i < kernel->parameter_count; i++)
    parameters[i] = (void *)(arguments + kernel->parameters[i].offset);
  device_counter_add(DEVICE_NVIDIA, COUNT_LAUNCHES, 1);
  return kernel_launch_in(call->device, launch->stream, linked, grid, parameters);
}

gpuld_error *gpuld_kernel_launch(gpuld_kernel *kernel, const gpuld_launch *launch, const void *arguments) {
  struct call call = {0};
  struct device_choice choice;
  struct error *error = require_gpu("a kernel", &choice);
  if (!error)
    error = call_begin_on(&call, NULL, choice);
  return public_error(call_leave(&call, error ? error : start(&call, kernel, launch, arguments)));
}
