#include "driver/link/cuda_link.h"

#include "driver/cuda/toolkit.h"
#include "driver/link/cuda_stand_ins.h"
#include "format/cubin.h"
#include "tool/path.h"

/* cudart has taken a CUkernel in place of a stub since 12.8, which also added this call. */
#define NEW_IN_OLDEST_CUDART "cudaLibraryLoadData"

static const char *const wrapped_names[] = {
#define WRAPPED(name) #name,
#include "format/cudart.def"
#undef WRAPPED
};

struct cuda_link cuda_link_start(const struct options *options) {
  return (struct cuda_link){.links_cudart = options->modes & MODE_CUDA,
                            .is_static = options->modes & MODE_STATIC,
                            .has_cxx_library = options->compiler == TOOL_CXX,
                            .known = pool_table(),
                            .linked_already = pool_table()};
}

static bool calls_wrapped(const struct elf_file *file) {
  for (struct global_symbols at = global_symbols_of(file); global_symbols_next(&at);) {
    struct view name = at.symbol.name;
    if (elf_symbol_is_defined(&at.symbol) || !(view_starts_with(name, "cuda") || view_starts_with(name, "__cuda")))
      continue;
    for (size_t i = 0; i < COUNT_OF(wrapped_names); i++)
      if (view_is(name, wrapped_names[i]))
        return true;
  }
  return false;
}

static void turn_on(struct cuda_link *cuda, bool *setting) {
  cuda->findings += !*setting;
  *setting = true;
}

static void add_once(struct cuda_link *cuda, struct table *table, const char *id, struct words *list) {
  if (table_get(table, view_of_string(id)))
    return;
  pool_put(table, view_of_string(id), id);
  if (list)
    POOL_PUSH(list, id);
  cuda->findings++;
}

static void survey_object(struct cuda_link *cuda, const struct input *input) {
  struct elf_section section;
  if (cuda_objects_present(&input->file) || elf_find_section(&input->file, LINKED_FATBIN_SECTION, &section))
    turn_on(cuda, &cuda->links_cudart);
  if (cuda_objects_present(&input->file))
    turn_on(cuda, &cuda->wraps);
  if (calls_wrapped(&input->file)) {
    turn_on(cuda, &cuda->wraps);
    cuda->objects_call_cudart |= input->kind == INPUT_OBJECT;
  }
  for (struct global_symbols at = global_symbols_of(&input->file); global_symbols_next(&at);) {
    const char *id = text_after(at.symbol.name.data, REGISTRATION_PREFIX);
    if (id && elf_symbol_is_defined(&at.symbol))
      add_once(cuda, cuda->linked_already, id, NULL);
    else if (id)
      add_once(cuda, cuda->known, id, &cuda->ids);
  }
}

struct error *cuda_link_foresee(struct cuda_link *cuda, const struct inputs *named) {
  VECTOR_EACH (struct input *, input, &named->all) {
    struct cuda_objects objects;
    if ((*input)->kind != INPUT_OBJECT)
      continue;
    TRY(error_prefix(cuda_objects_read(&(*input)->file, &objects), "%s", (*input)->name));
    survey_object(cuda, *input);
  }
  return NULL;
}

struct error *cuda_link_survey(struct cuda_link *cuda, const struct inputs *inputs) {
  VECTOR_EACH (struct input *, input, &inputs->all)
    if ((*input)->kind != INPUT_LIBRARY)
      survey_object(cuda, *input);
  if (!cuda->wraps)
    return NULL;
  VECTOR_EACH (struct input *, input, &inputs->all)
    if (cuda_objects_present(&(*input)->file))
      turn_on(cuda, &cuda->links_cudart);
  return cuda_stand_ins_find(cuda, inputs);
}

/* Only CUDA objects leave a sign of having been taken. */
static struct error *is_taken(const struct input *input, const struct table *fatbins, bool *taken) {
  struct cuda_objects objects;
  TRY(error_prefix(cuda_objects_read(&input->file, &objects), "%s", input->name));
  *taken = input->kind != INPUT_LIBRARY && (!objects.all.count || table_get(fatbins, objects.all.items->fatbin.bytes));
  return NULL;
}

static void add_private_names(struct cuda_link *cuda, struct input *object) {
  bool is_device_runtime = input_defines(object, DEVICE_RUNTIME_SYMBOL);
  for (struct global_symbols at = global_symbols_of(&object->file); global_symbols_next(&at);)
    if (elf_symbol_is_defined(&at.symbol) &&
        (is_device_runtime || view_starts_with(at.symbol.name, "__fatbinwrap") ||
         (view_starts_with(at.symbol.name, "hostRef") && view_ends_with(at.symbol.name, "ternalLinkage"))))
      POOL_PUSH(&cuda->private_names, at.symbol.name.data);
}

/* Its member is taken, like any other, only if it defines something that is missing. */
static struct error *offer_device_runtime(struct inputs *inputs) {
  const char *path;
  struct error *error = cuda_toolkit_find(TOOLKIT_LIBRARY, "libcudadevrt.a", &path);
  error_free(error);
  return error ? NULL : inputs_add(inputs, path);
}

struct error *cuda_link_take(struct cuda_link *cuda, struct inputs *inputs, const struct elf_file *trial,
                             struct device_symbols *symbols) {
  struct table *fatbins = pool_table(), *used = pool_table();
  bool taken = false;
  cuda->used_stand_ins.count = 0;
  cuda->private_names = (struct words){0};
  cuda->trial_calls_cudart = calls_wrapped(trial);
  TRY(cuda_objects_read(trial, &cuda->taken));
  VECTOR_EACH (const struct cuda_object, object, &cuda->taken.all)
    pool_put(fatbins, object->fatbin.bytes, object);
  VECTOR_EACH (const struct stand_in, stand_in, &cuda->stand_ins) {
    TRY(is_taken(stand_in->user, fatbins, &taken));
    if (!taken || table_get(used, view_of_string(stand_in->symbol->name)))
      continue;
    pool_put(used, view_of_string(stand_in->symbol->name), stand_in->symbol);
    POOL_PUSH(&cuda->used_stand_ins, stand_in->symbol);
    device_symbols_need(symbols, stand_in->symbol, stand_in->user->name);
  }
  VECTOR_EACH (struct input *, input, &inputs->all) {
    if ((*input)->kind == INPUT_LIBRARY || !cuda_objects_present(&(*input)->file))
      continue;
    TRY(is_taken(*input, fatbins, &taken));
    if (taken)
      add_private_names(cuda, *input);
  }
  if (!cuda->taken.all.count)
    return NULL;
  TRY(offer_device_runtime(inputs));
  return cuda_link_survey(cuda, inputs);
}

bool cuda_link_needs_runtime(const struct cuda_link *cuda) {
  return cuda->links_cudart && !cuda->is_static && (cuda->trial_calls_cudart || cuda->objects_call_cudart);
}

bool cuda_link_may_need_runtime(const struct cuda_link *cuda) {
  return cuda->ids.count || (cuda->wraps && cuda->links_cudart && !cuda->is_static);
}

static struct input *first_cudart(const struct inputs *inputs) {
  VECTOR_EACH (struct input *, input, &inputs->all)
    if (input_defines(*input, "__cudaRegisterFunction"))
      return *input;
  return NULL;
}

struct error *cuda_link_check(const struct cuda_link *cuda, const struct inputs *inputs) {
  if (!cuda->taken.all.count)
    return NULL;
  VECTOR_EACH (const struct cuda_object, object, &cuda->taken.all)
    if (!table_get(cuda->known, view_of_string(object->id)))
      return error_note(error_new(ERROR_UNSUPPORTED, "%s was merged with the output of `nvcc -dlink`", object->source),
                        "fix", "link the objects from `nvcc -dc` themselves");
  struct input *cudart = first_cudart(inputs);
  const char *path;
  if (!cudart)
    return cuda_toolkit_find(TOOLKIT_LIBRARY, "libcudart.so*", &path);
  if (input_defines(cudart, NEW_IN_OLDEST_CUDART))
    return NULL;
  return error_note(error_new(ERROR_UNSUPPORTED, "%s is older than CUDA 12.8", cudart->name), "fix",
                    "link the cudart of CUDA 12.8 or later");
}

bool cuda_link_names_cudart(const struct operand *operand) {
  return text_after(operand->text, "-lcudart") || text_after(operand->text, "-l:libcudart") ||
         (operand->kind == OPERAND_FILE && text_after(path_name(operand->text), "libcudart"));
}

struct error *cuda_link_add_wraps(const struct cuda_link *cuda, struct words *command) {
  const char *wraps;
  if (!cuda->wraps)
    return NULL;
  TRY(toolchain_file(CUDART_SHIM_FILE, &wraps));
  WORDS_ADD(command, "-Wl,--push-state,--no-whole-archive", wraps, "-Wl,--pop-state");
  return NULL;
}

struct error *cuda_link_add_flags(const struct cuda_link *cuda, struct words *command) {
  for (size_t i = 0; i < COUNT_OF(wrapped_names) && cuda->wraps; i++)
    WORDS_ADD(command, text_format("-Wl,--wrap=%s", wrapped_names[i]));
  VECTOR_EACH (const char *, id, &cuda->ids)
    if (table_get(cuda->linked_already, view_of_string(*id)))
      WORDS_ADD(command, text_format("-Wl,--wrap=" REGISTRATION_PREFIX "%s", *id));
  if (cuda->ids.count && !cuda->has_cxx_library) /* nvcc's host code is C++ */
    WORDS_ADD(command, "-Wl,--push-state,--no-whole-archive,--as-needed", "-lstdc++", "-Wl,--pop-state");
  return cuda_link_add_wraps(cuda, command);
}
