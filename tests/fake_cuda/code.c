/* Loaded cubins, their kernels and variables, and launches. As in gpuld, a library serves one context only. */
#include "fake.h"
#include "format/elf.h"
#include "format/failure.h"

#define STO_CUDA_ENTRY 0x10
#define STT_CUDA_OBJECT 13

struct bindings {
  const char *const *names;
  const uint64_t *addresses;
  size_t count;
};

struct bound {
  const char *name;
  const void *bytes;
};

static VECTOR(struct bound) bound;

static struct bindings read_bindings(const int *options, void **values, unsigned count) {
  struct bindings bindings = {0};
  for (unsigned i = 0; i < count; i++) {
    if (options[i] == CU_JIT_GLOBAL_SYMBOL_NAMES)
      bindings.names = values[i];
    else if (options[i] == CU_JIT_GLOBAL_SYMBOL_ADDRESSES)
      bindings.addresses = values[i];
    else if (options[i] == CU_JIT_GLOBAL_SYMBOL_COUNT)
      bindings.count = (uintptr_t)values[i];
    else
      require(false, "option %d is not faked", options[i]);
  }
  require(!bindings.count || (bindings.names && bindings.addresses), "bindings need names and addresses");
  return bindings;
}

static void check_undefined(const struct elf_symbol *symbol, struct bindings bindings) {
  static const char *const from_the_driver[] = {"vprintf", "malloc", "free", "__assertfail"};
  const char *name = symbol->name.data;
  if (ELF64_ST_BIND(symbol->entry.st_info) != STB_GLOBAL || view_starts_with(symbol->name, ".nv."))
    return;
  for (size_t i = 0; i < COUNT_OF(from_the_driver); i++)
    if (view_is(symbol->name, from_the_driver[i]))
      return;
  size_t i = 0;
  while (i < bindings.count && strcmp(bindings.names[i], name))
    i++;
  require(i < bindings.count, "`%s` is undefined and has no binding", name);
  const struct resource *home = memory_at(bindings.addresses[i]);
  require(home && home->gpu == current_gpu(), "`%s` is not bound to live memory of the current context", name);
  char *copy = strdup(name);
  require_success(
      VECTOR_PUSH(&bound, (struct bound){copy, (char *)home->data + (bindings.addresses[i] - home->address)}));
}

const void *fake_cuda_bound(const char *name) {
  for (size_t i = bound.count; i-- > 0;)
    if (strcmp(bound.items[i].name, name) == 0)
      return bound.items[i].bytes;
  return NULL;
}

static void add_symbol(struct resource *library, const struct elf_file *file, const struct elf_symbol *symbol) {
  unsigned type = ELF64_ST_TYPE(symbol->entry.st_info);
  bool is_kernel = type == STT_FUNC && (symbol->entry.st_other & STO_CUDA_ENTRY);
  if (!is_kernel && type != STT_OBJECT && type != STT_CUDA_OBJECT)
    return;
  struct resource *resource = resource_new(is_kernel ? KERNEL : VARIABLE);
  resource->library = library;
  resource->name = strdup(symbol->name.data);
  struct elf_section section;
  if (is_kernel || !elf_section_at(file, symbol->entry.st_shndx, &section))
    return;
  memory_place(resource, symbol->entry.st_size);
  if (!view_is(section.name, ".nv.global"))
    view_read(section.bytes, symbol->entry.st_value, resource->data, resource->size);
}

static struct failure_report *report;

struct failure_report *fake_cuda_report(void) {
  return report;
}

static void find_report(const struct elf_file *file) {
  struct elf_table symbols = elf_find_table(file, SHT_SYMTAB);
  struct elf_symbol symbol;
  struct elf_section section;
  struct image_state state;
  for (size_t i = 1; elf_symbol_at(file, &symbols, i, &symbol); i++) {
    if (!elf_symbol_is_defined(&symbol) ||
        (!view_is(symbol.name, IMAGE_STATE_SYMBOL) && !view_is(symbol.name, "gpuld_assertion_state")))
      continue;
    require(elf_section_at(file, symbol.entry.st_shndx, &section) &&
                view_read(section.bytes, symbol.entry.st_value, &state, sizeof state) && state.report,
            "the image's state names no report");
    report = state.report;
  }
}

/* NOLINTBEGIN(readability-non-const-parameter): the prototype is CUDA's */
CUresult cuLibraryLoadData(CUlibrary *library, const void *code, int *options, void **values, unsigned count,
                           int *library_options, void **library_values, unsigned library_count) {
  /* NOLINTEND(readability-non-const-parameter) */
  BEGIN(NEEDS_CONTEXT);
  (void)library_options, (void)library_values;
  require(library_count == 0, "library options are not faked");
  struct bindings bindings = read_bindings(options, values, count);
  struct elf_file file;
  require_success(elf_open(view_of(code, INT32_MAX), &file)); /* the caller passes no size */
  require(file.header.e_machine == EM_CUDA && file.header.e_type == ET_EXEC, "the code is not a linked cubin");

  struct resource *loaded = resource_new(LIBRARY);
  loaded->gpu = current_gpu();
  struct elf_table symbols = elf_find_table(&file, SHT_SYMTAB);
  struct elf_symbol symbol;
  for (size_t i = 1; elf_symbol_at(&file, &symbols, i, &symbol); i++) {
    if (elf_symbol_is_defined(&symbol))
      add_symbol(loaded, &file, &symbol);
    else
      check_undefined(&symbol, bindings);
  }
  find_report(&file);
  *library = loaded->handle;
  return CUDA_SUCCESS;
}

CUresult cuLibraryUnload(CUlibrary library) {
  BEGIN(NEEDS_INIT);
  struct resource *loaded = resource_of(library, LIBRARY);
  VECTOR_EACH (struct resource *, resource, &fake.resources)
    if ((*resource)->library == loaded)
      resource_end(*resource);
  resource_end(loaded);
  return CUDA_SUCCESS;
}

CUresult cuLibraryGetModule(CUmodule *module, CUlibrary library) {
  BEGIN(NEEDS_CONTEXT);
  *module = resource_here(library, LIBRARY)->handle;
  return CUDA_SUCCESS;
}

static struct resource *symbol_named(CUlibrary library, enum kind kind, const char *name) {
  const struct resource *loaded = resource_here(library, LIBRARY);
  VECTOR_EACH (struct resource *, resource, &fake.resources)
    if ((*resource)->library == loaded && (*resource)->kind == kind && !strcmp((*resource)->name, name))
      return resource_of((*resource)->handle, kind);
  return NULL;
}

CUresult cuLibraryGetKernel(CUkernel *kernel, CUlibrary library, const char *name) {
  BEGIN(NEEDS_CONTEXT);
  const struct resource *found = symbol_named(library, KERNEL, name);
  if (!found)
    return CUDA_ERROR_NOT_FOUND;
  *kernel = found->handle;
  return CUDA_SUCCESS;
}

static CUresult find_variable(CUdeviceptr *address, size_t *size, CUlibrary library, const char *name) {
  const struct resource *found = symbol_named(library, VARIABLE, name);
  if (!found)
    return CUDA_ERROR_NOT_FOUND;
  *address = found->address;
  *size = found->size;
  return CUDA_SUCCESS;
}

CUresult cuLibraryGetGlobal(CUdeviceptr *address, size_t *size, CUlibrary library, const char *name) {
  BEGIN(NEEDS_CONTEXT);
  return find_variable(address, size, library, name);
}

CUresult cuLibraryGetManaged(CUdeviceptr *address, size_t *size, CUlibrary library, const char *name) {
  BEGIN(NEEDS_CONTEXT);
  return find_variable(address, size, library, name);
}

CUresult cuKernelGetFunction(CUfunction *function, CUkernel kernel) {
  BEGIN(NEEDS_CONTEXT);
  *function = resource_here(kernel, KERNEL)->handle;
  return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *value, int attribute, CUfunction function) {
  BEGIN(NEEDS_CONTEXT);
  resource_here(function, KERNEL);
  *value = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? THREADS_PER_BLOCK : 0;
  return CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction function, int attribute, int value) {
  BEGIN(NEEDS_CONTEXT);
  resource_here(function, KERNEL);
  require(!value, "attribute %d is always 0 here", attribute);
  return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, CUfunction function, int threads,
                                                     size_t shared_size) {
  BEGIN(NEEDS_CONTEXT);
  resource_here(function, KERNEL);
  require(threads > 0 && threads <= THREADS_PER_BLOCK && !shared_size, "a block of %d threads is invalid", threads);
  *blocks = THREADS_PER_MULTIPROCESSOR / (threads < 64 ? 64 : threads); /* at most 32 */
  return CUDA_SUCCESS;
}

static bool within(uint64_t value, uint64_t limit) {
  return value >= 1 && value <= limit;
}

void (*fake_cuda_on_launch)(void **parameters);

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned shared_size, CUstream stream, void **parameters,
                        void **extra) {
  BEGIN(NEEDS_CONTEXT);
  const struct resource *kernel = resource_here(function, KERNEL);
  require(within(grid_x, INT32_MAX) && within(grid_y, UINT16_MAX) && within(grid_z, UINT16_MAX),
          "a grid of %u x %u x %u is invalid", grid_x, grid_y, grid_z);
  require(within(block_z, 64) && within((uint64_t)block_x * block_y * block_z, THREADS_PER_BLOCK),
          "a block of %u x %u x %u is invalid", block_x, block_y, block_z);
  require(shared_size <= 48 << 10, "%u bytes of shared memory are too many", shared_size);
  require(!parameters || !extra, "the parameters are passed in both ways");
  if (fake_cuda_on_launch)
    fake_cuda_on_launch(parameters);
  stream_add_work(stream);
  buffer_printf(&fake.launches, "%s %d %zu %u %u %u %u %u %u\n", kernel->name, kernel->gpu->number, (size_t)stream,
                grid_x, grid_y, grid_z, block_x, block_y, block_z);
  return CUDA_SUCCESS;
}

CUresult cuGraphKernelNodeGetParams(void *node, struct kernel_node *parameters) {
  BEGIN(NEEDS_INIT);
  require(node && parameters, "an argument is null");
  *parameters = *(const struct kernel_node *)node; /* the tests' cudarts make a node of just that */
  return CUDA_SUCCESS;
}
