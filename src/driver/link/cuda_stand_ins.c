/* A stand-in is hidden, so it takes every reference of its name in the output. That is safe only for a shadow, whose
 * address is all that counts. A variable under `acc declare` has real data there, which code from GCC may use. */
#include "driver/link/cuda_stand_ins.h"

#include "driver/link/markers.h"
#include "format/records.h"

/* From the names of host symbols to inputs. */
struct names {
  struct table *in_objects, *in_libraries, *marked, *used_outside_cuda;
};

static void put_first(struct table *table, struct view name, const struct input *input) {
  if (!table_get(table, name))
    pool_put(table, name, input);
}

static void add_names(const struct names *names, const struct input *input) {
  bool is_library = input->kind == INPUT_LIBRARY, is_cuda = cuda_objects_present(&input->file);
  for (struct global_symbols at = global_symbols_of(&input->file); global_symbols_next(&at);) {
    const char *marked = text_after(at.symbol.name.data, MARKER_PREFIX);
    if (elf_symbol_is_defined(&at.symbol) && marked && is_library)
      put_first(names->marked, view_of_string(marked), input);
    else if (elf_symbol_is_defined(&at.symbol))
      put_first(is_library ? names->in_libraries : names->in_objects, at.symbol.name, input);
    else if (!is_library && !is_cuda)
      put_first(names->used_outside_cuda, at.symbol.name, input);
  }
}

static struct names names_in(const struct inputs *inputs) {
  const struct names names = {pool_table(), pool_table(), pool_table(), pool_table()};
  VECTOR_EACH (struct input *, input, &inputs->all)
    add_names(&names, *input);
  return names;
}

/* Gives the device symbol that an undefined host symbol needs a stand-in for, or null. With no library on the command
 * line that has it, only a use in the object's own device code shows what it is. */
static struct error *identify(const struct names *names, struct input *user, const struct elf_symbol *reference,
                              const struct device_symbol **found) {
  struct view name = reference->name;
  struct input *provider = table_get(names->marked, name);
  bool is_hidden = ELF64_ST_VISIBILITY(reference->entry.st_other) != STV_DEFAULT;
  bool is_served = provider ? input_defines(provider, name.data) != NULL : table_get(names->in_libraries, name) != NULL;
  *found = NULL;
  if (table_get(names->in_objects, name) || (is_served && !is_hidden) ||
      !(provider || cuda_objects_present(&user->file)))
    return NULL;
  const struct device_symbols *symbols;
  TRY(input_symbols(provider ? provider : user, &symbols));
  const struct device_symbol *symbol = device_symbols_find(symbols, name.data);
  if (symbol && (symbol->is_variable || symbol->is_kernel) &&
      ((provider && symbol->from_cuda) || !table_get(names->used_outside_cuda, name)))
    *found = symbol;
  return NULL;
}

static void add(struct cuda_link *cuda, const struct device_symbol *symbol, const struct input *user) {
  const char *pair = text_format("%s %s", symbol->name, user->name);
  if (table_get(cuda->known, view_of_string(pair)))
    return;
  pool_put(cuda->known, view_of_string(pair), pair);
  POOL_PUSH(&cuda->stand_ins, (struct stand_in){symbol, user});
  cuda->findings++;
}

struct error *cuda_stand_ins_find(struct cuda_link *cuda, const struct inputs *inputs) {
  const struct names names = names_in(inputs);
  VECTOR_EACH (struct input *, input, &inputs->all) {
    if ((*input)->kind == INPUT_LIBRARY)
      continue;
    for (struct global_symbols at = global_symbols_of(&(*input)->file); global_symbols_next(&at);) {
      const struct device_symbol *symbol = NULL;
      if (!elf_symbol_is_defined(&at.symbol))
        TRY(identify(&names, *input, &at.symbol, &symbol));
      if (symbol)
        add(cuda, symbol, *input);
    }
  }
  return NULL;
}
