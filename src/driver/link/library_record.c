#include "driver/link/library_record.h"

#include "format/fatbin.h"
#include "format/records.h"
#include "tool/process.h"
#include "tool/scratch.h"

#define MARKER "\"" MARKER_PREFIX "%s\""

_Static_assert(sizeof(struct library_record) == 80 && sizeof(struct import_record) == 16,
               "this file spells out each record, field by field");

static void write_bounds(struct buffer *text, const char *section, bool exists) {
  if (exists)
    buffer_printf(text, ".hidden __start_%s, __stop_%s\n.quad __start_%s, __stop_%s\n", section, section, section,
                  section);
  else
    buffer_add_string(text, ".quad .Limports, .Limports\n");
}

static void write_record(struct buffer *text, const struct record_contents *contents) {
  const struct words *imports = &contents->markers.imports;
  buffer_printf(text,
                ".section " LIBRARY_SECTION ", \"aw\"\n.balign 8\n"
                ".globl %1$s\n.hidden %1$s\n.type %1$s, @object\n.size %1$s, %2$zu\n%1$s:\n"
                ".long %3$d, %4$zu\n.quad .Limports\n",
                LIBRARY_SYMBOL, sizeof(struct library_record), GPULD_FORMAT, imports->count);
  write_bounds(text, OBJECTS_SECTION, contents->has_objects);
  write_bounds(text, MANIFEST_SECTION, contents->has_objects);
  write_bounds(text, RELOCATABLE_FATBIN_SECTION, contents->has_fatbins);
  buffer_add_string(text, ".quad gpuld_library_lookup, 0\n.Limports:\n");
  for (size_t i = 0; i < imports->count; i++)
    buffer_printf(text, ".quad .Lname%zu, " MARKER "\n", i, imports->items[i]);
  VECTOR_EACH (const char *, name, &contents->held)
    buffer_printf(text, ".quad " MARKER "\n", *name);
  buffer_add_string(text, ".section .rodata\n");
  for (size_t i = 0; i < imports->count; i++)
    buffer_printf(text, ".Lname%zu: .asciz " MARKER "\n", i, imports->items[i]);
}

static void write_markers(struct buffer *text, const struct record_contents *contents) {
  struct table *strong = pool_table();
  buffer_add_string(text, ".section .data.rel.ro, \"aw\"\n.balign 8\n");
  VECTOR_EACH (const struct marker, marker, &contents->markers.defined) {
    buffer_printf(text, ".globl %1$s\n.type %1$s, @%2$s\n.size %1$s, 8\n%1$s: .quad " LIBRARY_SYMBOL "\n",
                  text_format(MARKER, marker->name), marker->unique ? "gnu_unique_object" : "object");
    pool_put(strong, view_of_string(marker->name), marker);
  }
  VECTOR_EACH (const char *, name, &contents->held)
    pool_put(strong, view_of_string(*name), name);
  VECTOR_EACH (const char *, name, &contents->markers.imports)
    if (!table_get(strong, view_of_string(*name)))
      buffer_printf(text, ".weak " MARKER "\n", *name);
  VECTOR_EACH (const struct marker, marker, &contents->markers.defined)
    if (marker->has_stub)
      buffer_printf(text, ".text\n.globl %1$s\n.type %1$s, @function\n%1$s: jmp \"%2$s\"@PLT\n",
                    text_format("\"" STUB_PREFIX "%s\"", marker->name), marker->name);
}

void assembly_include(struct buffer *text, const char *path) {
  buffer_add_string(text, ".incbin \"");
  for (const char *c = path; *c; c++)
    buffer_printf(text, "\\%03o", (unsigned char)*c);
  buffer_add_string(text, "\"\n");
}

struct error *library_record_assemble(enum tool compiler, const struct record_contents *contents, const char **object) {
  struct buffer text = {0};
  buffer_add_string(&text, ".file \"gpuld_library.s\"\n.section .note.GNU-stack, \"\", @progbits\n");
  write_record(&text, contents);
  write_markers(&text, contents);
  buffer_add_view(&text, contents->glue);
  const char *source;
  TRY(scratch_write("gpuld_library.s", pool_keep(&text), &source));
  struct words command = {0};
  TRY(toolchain_command(compiler, &command));
  *object = scratch_path("gpuld_library.o");
  WORDS_ADD(&command, "-c", source, "-o", *object);
  return process_run(&command);
}
