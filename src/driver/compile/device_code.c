/* The plugin cannot tell which calls clang will prove dead, nor which functions the device library has. So it prints
 * each doubtful call, and notes the error that is due if the symbol is still undefined in the PTX. */
#include "driver/compile/device_code.h"

#include "base/file.h"
#include "driver/compile/clang.h"
#include "format/manifest.h"
#include "format/notes.h"
#include "format/ptx.h"
#include "format/text.h"
#include "tool/process.h"

/* Not plain .cu, which may be the name of a source. */
#define KEPT_TEXT_SUFFIX ".gpuld.cu"

struct kernel_entries {
  struct kernel_entry *items;
  size_t count, capacity;
};

/* Moves `notes` past the next line of a kind, and gives that line's other fields. */
static bool next_note(struct view *notes, const char *kind, struct view *fields) {
  for (struct view first; view_split(notes, '\n', fields);)
    if (view_split(fields, '\t', &first) && view_is(first, kind))
      return true;
  return false;
}

static bool take_number(struct view *fields, uint32_t *number) {
  struct view field;
  uint64_t value;
  if (!view_split(fields, '\t', &field) || !view_to_number(field, &value) || value > UINT32_MAX)
    return false;
  *number = (uint32_t)value;
  return true;
}

static struct error *read_kernels(struct view notes, struct kernel_entries *kernels) {
  for (struct view fields; next_note(&notes, NOTE_KERNEL, &fields);) {
    struct kernel_entry kernel = {0};
    uint32_t *const numbers[] = {&kernel.dimensions[DIMENSION_GANG],
                                 &kernel.dimensions[DIMENSION_WORKER],
                                 &kernel.dimensions[DIMENSION_VECTOR],
                                 &kernel.flags,
                                 &kernel.block_size,
                                 &kernel.line,
                                 &kernel.needs.exchange_size,
                                 &kernel.needs.gang_size,
                                 &kernel.needs.worker_size,
                                 &kernel.needs.total_size};
    bool valid = view_split(&fields, '\t', &kernel.name);
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
      valid = valid && take_number(&fields, numbers[i]);
    if (!valid)
      return error_new(ERROR_MALFORMED, "cannot read the plugin's note on the kernel %.*s",
                       VIEW_ARGUMENTS(kernel.name));
    kernel.file = fields;
    POOL_PUSH(kernels, kernel);
  }
  return NULL;
}

/* clang declares only what it uses. */
static struct error *find_undefined(struct view ptx, struct table *undefined) {
  struct ptx_module module;
  struct error *error = ptx_parse(ptx, &module);
  VECTOR_EACH (const struct ptx_declaration, declaration, &module.declarations)
    if (declaration->linkage == PTX_EXTERN)
      pool_put(undefined, declaration->name, undefined);
  ptx_free(&module);
  return error;
}

static struct error *show_refusals(struct view notes, struct view ptx) {
  struct table *undefined = pool_table(), *shown = pool_table();
  TRY(find_undefined(ptx, undefined));
  bool is_refused = false;
  for (struct view fields, symbol, line; next_note(&notes, NOTE_REFUSAL, &fields);) {
    if (!view_split(&fields, '\t', &symbol) || !table_get(undefined, symbol) || table_get(shown, fields))
      continue;
    // One statement of Fortran's input or output is several calls.
    TRY(table_put(shown, fields, shown));
    is_refused = true;
    while (view_split(&fields, '\t', &line))
      fprintf(stderr, "%.*s\n", VIEW_ARGUMENTS(line));
  }
  return is_refused ? process_explained_failure() : NULL;
}

static bool has_code(struct view text) {
  for (struct view line; view_split(&text, '\n', &line);)
    if (view_trim(line).size && !view_starts_with(line, "#") && !view_starts_with(line, "//"))
      return true;
  return false;
}

static struct error *compile_text(const struct options *options, const struct device_code_job *job, struct view text,
                                  struct view *ptx) {
  bool keeps = options->modes & MODE_KEEP_PTX;
  if (keeps)
    TRY(file_write(text_format("%s" KEPT_TEXT_SUFFIX, job->stem), text));
  struct error *error = job->ptx ? file_map(job->ptx, ptx) : clang_compile(options, job->text, ptx);
  if (error)
    return process_error_is_explained(error) ? error : error_prefix(error, "%s", job->source);
  return keeps ? file_write(text_format("%s.ptx", job->stem), *ptx) : NULL;
}

static struct error *pack(struct view text, struct view *packed) {
  struct buffer bytes = {0};
  struct error *error = text_pack(text, &bytes);
  *packed = pool_keep(&bytes);
  return error;
}

struct error *device_code_compile(const struct options *options, const struct device_code_job *job,
                                  struct view *manifest) {
  struct device_object object = {.source = view_of_string(job->source), .ptx = view_of("", 0)};
  struct kernel_entries kernels = {0};
  struct view notes, text;
  TRY(file_map(job->notes, &notes));
  TRY(file_map(job->text, &text));
  TRY(read_kernels(notes, &kernels));
  if (has_code(text)) {
    TRY(compile_text(options, job, text, &object.ptx));
    TRY(show_refusals(notes, object.ptx));
    if (!(options->modes & MODE_NO_CHECKED))
      TRY(pack(text, &object.packed_text));
  }
  struct buffer bytes = {0};
  manifest_add(&bytes, &object, kernels.items, kernels.count);
  *manifest = pool_keep(&bytes);
  return NULL;
}
