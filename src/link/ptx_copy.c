#include "link/ptx_copy.h"

#include "link/ptx_object.h"

#include <inttypes.h>

void header_admit(struct ptx_header *header, const struct object *object) {
  header->version = object->ptx.version > header->version ? object->ptx.version : header->version;
  header->sm = object->ptx.sm > header->sm ? object->ptx.sm : header->sm;
}

void header_write(struct ptx_header header, struct buffer *text) {
  buffer_printf(text, ".version %u.%u\n.target sm_%u\n.address_size 64\n", header.version / 10, header.version % 10,
                header.sm);
}

/* A parameter may be spelled like a symbol that is not in the module. */
static struct view name_of(const struct copier *copier, const struct member *member, const struct symbol *symbol) {
  struct view name = member_name(copier->plan, member, symbol);
  if (!copier->names)
    return name;
  const char *own = table_get(copier->names, name);
  return own ? view_of_string(own) : symbol->name;
}

/* A newer clang ends a `.loc` with `, function_name LABEL, inlined_at FILE LINE COLUMN`. The label is in a debug
 * section, and those are not merged. Takes the token of the file's number, and gives the last one that it has read. */
static uint32_t skip_inlining(struct ptx_writer *writer, uint32_t file, uint32_t end) {
  struct ptx_range tail = {file + 3, file + 11};
  if (tail.end > end || !ptx_is(writer->module, tail.first + 1, "function_name") ||
      !ptx_is(writer->module, tail.first + 4, "inlined_at"))
    return file;
  ptx_replace(writer, tail);
  return tail.end - 1;
}

/* clang escapes a quote in a file's name, and the GPU's assembler knows no escapes. */
static void remove_quotes(struct ptx_writer *writer, uint32_t token) {
  struct view name = ptx_text(writer->module, token);
  struct buffer *text = ptx_replace_token(writer, token);
  for (size_t i = 0; i < name.size; i++)
    buffer_add(text, name.data[i] == '"' && i && i + 1 < name.size ? "'" : name.data + i, 1);
}

void copy_tokens(struct copier *copier, const struct member *member, struct ptx_range range) {
  const struct ptx_module *module = &member->object->ptx;
  struct ptx_writer writer = {module, copier->text, module->tokens.items[range.first].offset};
  for (uint32_t token = range.first; token < range.end; token++) {
    uint64_t file;
    const struct symbol *symbol = ptx_symbol_at(member->object, token);
    if (symbol) {
      buffer_add_view(ptx_replace_token(&writer, token), name_of(copier, member, symbol));
    } else if (view_starts_with(ptx_text(module, token), "\"")) {
      remove_quotes(&writer, token);
    } else if ((ptx_is(module, token, ".loc") || ptx_is(module, token, ".file")) &&
               view_to_number(ptx_text(module, token + 1), &file)) {
      buffer_printf(ptx_replace_token(&writer, ++token), "%" PRIu64, copier->file_base + file);
      token = skip_inlining(&writer, token, range.end);
      if (copier->next_file_base < copier->file_base + file)
        copier->next_file_base = copier->file_base + file;
    }
  }
  struct view last = ptx_text(module, range.end - 1);
  size_t end = (size_t)(last.data - module->text.data) + last.size;
  buffer_add(copier->text, module->text.data + writer.copied, end - writer.copied);
}

void copy_declaration(struct copier *copier, const struct member *member, const struct symbol *symbol,
                      const char *linkage, bool whole) {
  const struct ptx_declaration *declaration = ptx_declaration_of(symbol);
  struct ptx_range range = {declaration->all.first + (declaration->linkage != PTX_LOCAL), declaration->all.end};
  bool cut = !whole && declaration->body.first;
  if (cut)
    range.end = declaration->body.first - 1;
  buffer_add_string(copier->text, linkage);
  copy_tokens(copier, member, range);
  buffer_add_string(copier->text, cut ? ";\n" : "\n");
}

void copy_files(struct copier *copier, const struct member *member) {
  copier->file_base = copier->next_file_base;
  VECTOR_EACH (const struct ptx_declaration, declaration, &member->object->ptx.declarations) {
    if (declaration->kind == PTX_DIRECTIVE && view_is(declaration->name, ".file")) {
      copy_tokens(copier, member, declaration->all);
      buffer_add_string(copier->text, "\n");
    }
  }
}
