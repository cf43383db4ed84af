#include "link/cuda_object.h"

#include "link/prototype.h"
#include "link/ptx_object.h"

static const enum symbol_kind kinds[] = {
    [CUBIN_KERNEL] = SYMBOL_KERNEL, [CUBIN_FUNCTION] = SYMBOL_FUNCTION, [CUBIN_VARIABLE] = SYMBOL_VARIABLE};
static const enum symbol_space spaces[] = {[CUBIN_GLOBAL] = SPACE_GLOBAL,
                                           [CUBIN_CONSTANT] = SPACE_CONSTANT,
                                           [CUBIN_SHARED] = SPACE_SHARED,
                                           [CUBIN_MANAGED] = SPACE_MANAGED};

static struct error *add_symbols(struct object *object, const struct cubin *cubin) {
  if (!VECTOR_RESERVE(&object->symbols, cubin->symbols.count))
    return error_no_memory();
  struct cubin_symbol read;
  for (uint32_t i = 0; i < cubin->symbols.count; i++) {
    if (!cubin_symbol_at(cubin, i, &read))
      continue;
    struct symbol *symbol = &object->symbols.items[object->symbols.count++];
    *symbol = (struct symbol){
        .name = read.name,
        .object = object,
        .kind = kinds[read.kind],
        .linkage = read.binding == STB_LOCAL  ? LINKAGE_LOCAL
                   : read.binding == STB_WEAK ? LINKAGE_WEAK
                                              : LINKAGE_STRONG,
        .space = spaces[read.space],
        .defined = read.defined,
        .size = read.kind == CUBIN_VARIABLE ? read.size : 0,
        .index = i,
    };
    TRY(table_put(&object->symbols_by_name, read.name, symbol));
  }
  return NULL;
}

static struct symbol *function_at(const struct object *object, const struct cubin *cubin, uint32_t index) {
  struct cubin_symbol read;
  return cubin_symbol_at(cubin, index, &read) && read.kind == CUBIN_FUNCTION ? object_symbol(object, read.name) : NULL;
}

static struct error *add_prototypes(struct object *object, const struct cubin *cubin) {
  const struct view lists[] = {cubin->prototypes, cubin->taken};
  uint32_t index;
  struct view spelling;
  for (size_t i = 0; i < COUNT_OF(lists); i++) {
    for (struct view rest = lists[i]; cubin_next_prototype(cubin, &rest, &index, &spelling);) {
      prototype_of_cubin(&object->prototypes, spelling);
      buffer_extend(&object->prototypes, 1);
    }
  }
  TRY(buffer_check(&object->prototypes));
  struct view texts = buffer_view(&object->prototypes), text;
  for (size_t i = 0; i < COUNT_OF(lists); i++) {
    for (struct view rest = lists[i];
         cubin_next_prototype(cubin, &rest, &index, &spelling) && view_split(&texts, 0, &text);) {
      struct symbol *function = function_at(object, cubin, index);
      if (function)
        function->prototype = text;
    }
  }
  return NULL;
}

static struct error *read_cubin(struct object *object) {
  struct cubin cubin;
  TRY(cubin_open(buffer_view(&object->code), &cubin));
  TRY(add_symbols(object, &cubin));
  object->source_sm = cubin_source_sm(&cubin);
  for (struct cubin_edge edge = {.rest = cubin.call_graph}; cubin_next_edge(&edge);) {
    struct symbol *taken = edge.relation == CUBIN_ADDRESS_TAKEN ? function_at(object, &cubin, edge.symbol) : NULL;
    if (taken)
      object->takes_addresses = taken->address_is_taken = true;
    object->calls_indirectly |= edge.relation == CUBIN_CALLS_INDIRECTLY;
  }
  return add_prototypes(object, &cubin);
}

/* nvcc does not record the source's name here, so messages name the object by something that it defines. */
static struct error *make_label(struct object *object) {
  buffer_add_string(&object->label, "the CUDA object");
  VECTOR_EACH (struct symbol, symbol, &object->symbols) {
    if (symbol->defined && symbol->linkage == LINKAGE_STRONG) {
      buffer_printf(&object->label, " that defines %.*s", VIEW_ARGUMENTS(symbol->name));
      break;
    }
  }
  object->source = buffer_view(&object->label);
  return buffer_check(&object->label);
}

struct error *cuda_object_read(struct object *object, const struct fatbin *fatbin, const struct fatbin_entry *entry) {
  object->format = FORMAT_CUBIN;
  if (!fatbin_entry_runs_on(entry, object->library->sm))
    fatbin_describe(fatbin, &object->forms);
  TRY(buffer_check(&object->forms));
  TRY(fatbin_unpack(entry, &object->code));
  object->sm_suffix = entry->suffix;
  object->source_sm = entry->sm;
  if (entry->kind == FATBIN_PTX)
    object->format = FORMAT_NVCC_PTX;
  TRY(entry->kind == FATBIN_PTX ? ptx_object_read(object, buffer_view(&object->code)) : read_cubin(object));
  const struct symbol *mark = object_symbol(object, view_of_string(DEVICE_RUNTIME_SYMBOL));
  object->is_device_runtime = mark && mark->defined;
  return make_label(object);
}
