#include "driver/link/link_inputs.h"

#include "base/file.h"
#include "format/archive.h"
#include "format/records.h"
#include "format/version.h"
#include "tool/path.h"

/* Whatever else is wrong with a file is the linker's to report. */
static void add_elf(struct inputs *inputs, enum input_kind kind, const char *name, struct view bytes) {
  struct input input = {.kind = kind, .name = name};
  struct error *error = elf_open(bytes, &input.file);
  if (input.file.header.e_type == ET_DYN)
    input.kind = INPUT_LIBRARY;
  if (!error)
    POOL_PUSH(&inputs->all, memcpy(pool_allocate(sizeof input), &input, sizeof input));
  error_free(error);
}

static struct error *add_members(struct inputs *inputs, const char *path, struct archive *archive) {
  for (;;) {
    struct archive_member member;
    TRY(error_prefix(archive_next(archive, &member), "%s", path));
    if (!member.name.data)
      return NULL;
    const char *name = text_of_view(member.name);
    const char *own_file = name[0] == '/' ? name : text_format("%s%s", path_folder(path), name);
    if (archive->thin && path_is_file(own_file)) {
      TRY(file_map(own_file, &member.bytes));
      pool_put(inputs->paths, view_of_string(own_file), own_file); /* some linkers list it as well */
    }
    add_elf(inputs, INPUT_MEMBER, text_format("%s(%s)", path, name), member.bytes);
  }
}

void inputs_ignore(struct inputs *inputs, const char *path) {
  if (!inputs->paths)
    inputs->paths = pool_table();
  pool_put(inputs->paths, view_of_string(path), path);
}

struct error *inputs_add(struct inputs *inputs, const char *path) {
  if ((inputs->paths && table_get(inputs->paths, view_of_string(path))) || !path_is_file(path))
    return NULL;
  inputs_ignore(inputs, path);
  struct view bytes;
  struct archive archive;
  TRY(file_map(path, &bytes));
  if (archive_open(bytes, &archive))
    return add_members(inputs, path, &archive);
  add_elf(inputs, INPUT_OBJECT, path, bytes);
  return NULL;
}

static const char *without_make_escapes(struct view text) {
  struct buffer plain = {0};
  for (size_t i = 0; i < text.size; i++) {
    const char *at = text.data + i;
    i += i + 1 < text.size && ((at[0] == '\\' && (at[1] == ' ' || at[1] == '#')) || (at[0] == '$' && at[1] == '$'));
    buffer_add(&plain, text.data + i, 1);
  }
  return pool_keep(&plain).data;
}

/* After the first rule, each path has a line `PATH:` of its own. Only some linkers escape it for make. */
struct error *inputs_add_listed(struct inputs *inputs, const char *dependency_file) {
  struct view rules;
  TRY(file_map(dependency_file, &rules));
  for (struct view line; view_split(&rules, '\n', &line);) {
    if (!view_ends_with(line, ":"))
      continue;
    line.size--;
    const char *path = text_of_view(line);
    TRY(inputs_add(inputs, path_is_file(path) ? path : without_make_escapes(line)));
  }
  return NULL;
}

/* A line is PATH, ARCHIVE(MEMBER) or (ARCHIVE)MEMBER, after `trace: ` in mold's. */
struct error *inputs_add_traced(struct inputs *inputs, struct view printed) {
  for (struct view line; view_split(&printed, '\n', &line);) {
    view_skip(&line, view_starts_with(line, "trace: ") ? strlen("trace: ") : 0);
    const char *path = text_of_view(line), *open = strrchr(path, '('), *close = strrchr(path, ')');
    if (!path_is_file(path) && open && close > open)
      path = text_of_view(open == path ? view_of(open + 1, (size_t)(close - open - 1))
                                       : view_of(path, (size_t)(open - path)));
    TRY(inputs_add(inputs, path));
  }
  return NULL;
}

static bool answers_to(const struct input *library, const char *needed) {
  struct words sonames = host_object_dynamic_names(&library->file, DT_SONAME);
  return sonames.count ? text_is(sonames.items[0], needed) : text_is(path_name(library->name), path_name(needed));
}

void inputs_mark_loaded(const struct inputs *inputs, const struct elf_file *output) {
  struct words names = host_object_dynamic_names(output, DT_NEEDED);
  VECTOR_EACH (struct input *, input, &inputs->all) {
    for (size_t i = 0; i < names.count && (*input)->kind == INPUT_LIBRARY && !(*input)->loaded; i++) {
      if (((*input)->loaded = answers_to(*input, names.items[i])))
        inputs_mark_loaded(inputs, &(*input)->file);
    }
  }
}

static bool is_stock_code(const struct elf_file *object) {
  return host_object_has_offload_code(object) || host_object_find_reference(object, "GOACC_");
}

/* Tables of regions and variables, or calls that only such a member makes. */
static bool took_stock_code(const struct elf_file *output) {
  struct elf_section section;
  return (elf_find_section(output, ".gnu.offload_funcs", &section) && section.bytes.size) ||
         (elf_find_section(output, ".gnu.offload_vars", &section) && section.bytes.size) ||
         host_object_find_reference(output, "GOACC_") || host_object_find_reference(output, "GOMP_target");
}

struct error *inputs_explain_stock_code(struct error *error) {
  return error_note(error, "fix", "compile it again with gpuld-cc, gpuld-c++ or gpuld-fortran");
}

struct error *inputs_refuse_stock_code(const struct inputs *inputs, const struct elf_file *output) {
  bool members_count = output && took_stock_code(output);
  struct words names = {0};
  VECTOR_EACH (struct input *, input, &inputs->all)
    if (((*input)->kind == INPUT_OBJECT || ((*input)->kind == INPUT_MEMBER && members_count)) &&
        is_stock_code(&(*input)->file))
      POOL_PUSH(&names, (*input)->name);
  if (!names.count)
    return NULL;
  return inputs_explain_stock_code(
      error_new(ERROR_UNSUPPORTED, "%s: this offload code was built by stock GCC", words_join(&names, ", ")));
}

static struct error *check_object_formats(const struct elf_file *object) {
  struct elf_section section;
  if (!elf_find_section(object, MANIFEST_SECTION, &section))
    return NULL;
  for (struct device_object each; section.bytes.size;)
    TRY(manifest_next(&section.bytes, &each));
  return NULL;
}

struct error *inputs_check_formats(const struct inputs *inputs, bool with_members) {
  VECTOR_EACH (struct input *, input, &inputs->all) {
    if ((*input)->kind == INPUT_LIBRARY)
      TRY(version_check_library((*input)->name, &(*input)->file));
    else if ((*input)->kind == INPUT_OBJECT || with_members)
      TRY(error_prefix(check_object_formats(&(*input)->file), "%s", (*input)->name));
  }
  return NULL;
}

const struct host_definition *input_defines(struct input *input, const char *name) {
  if (!input->exports)
    input->exports = host_object_definitions(&input->file);
  return table_get(input->exports, view_of_string(name));
}

struct error *input_symbols(struct input *input, const struct device_symbols **symbols) {
  bool is_read = input->symbols;
  *symbols = input->symbols = is_read ? input->symbols : pool_allocate(sizeof *input->symbols);
  return is_read ? NULL : error_prefix(device_symbols_read(&input->file, input->symbols), "%s", input->name);
}

struct error *inputs_blame(const struct inputs *inputs, struct error *error) {
  for (size_t i = 0; error && i < inputs->all.count; i++) {
    const struct device_symbols *symbols;
    struct input *input = inputs->all.items[i];
    struct error *named = input->kind == INPUT_LIBRARY ? NULL : input_symbols(input, &symbols);
    if (named && view_ends_with(view_of_string(named->message), error->message))
      return error_first(named, error);
    error_free(named);
  }
  return error;
}

struct error *input_offers(struct input *input, const char *name, bool *offers) {
  const struct device_symbols *symbols;
  *offers = input->kind == INPUT_LIBRARY && input_defines(input, text_format(MARKER_PREFIX "%s", name));
  if (input->kind != INPUT_MEMBER)
    return NULL;
  TRY(input_symbols(input, &symbols));
  *offers = device_symbols_define(symbols, name);
  return NULL;
}
