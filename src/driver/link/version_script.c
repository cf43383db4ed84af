#include "driver/link/version_script.h"

#include "base/file.h"
#include "format/records.h"
#include "tool/path.h"
#include "tool/process.h"
#include "tool/scratch.h"

#define BLANKS " \t\r\n\f\v"
#define PUNCTUATION "{};:"

struct error *version_script_probe(enum tool compiler, const struct linker_flags *flags, const struct words *names,
                                   const struct table **exported) {
  struct buffer text = {0};
  buffer_add_string(&text, ".section .note.GNU-stack, \"\", @progbits\n.data\n");
  VECTOR_EACH (const char *, name, names)
    buffer_printf(&text, ".globl \"%s\"\n\"%s\": .quad 0\n", *name, *name);
  const char *source, *library = scratch_path("probe.so");
  struct words command = {0};
  TRY(scratch_write("probe.s", pool_keep(&text), &source));
  TRY(toolchain_command(compiler, &command));
  WORDS_ADD(&command, "-shared", "-nostdlib", source, "-o", library);
  VECTOR_EACH (const struct linker_value, script, &flags->version_scripts)
    WORDS_ADD(&command, "-Xlinker", text_format("--version-script=%s", script->text));
  TRY(process_run(&command));
  struct view bytes;
  struct elf_file file;
  TRY(file_map(library, &bytes));
  TRY(elf_open(bytes, &file));
  *exported = host_object_definitions(&file);
  return NULL;
}

static const char *after(const char *text, const char *closer) {
  const char *found = strstr(text, closer);
  return found ? found + strlen(closer) : text + strlen(text);
}

/* Empty at the end. */
static struct view next_token(const char **text) {
  const char *start = *text + strspn(*text, BLANKS);
  while (*start == '#' || text_after(start, "/*")) {
    start = *start == '#' ? after(start, "\n") : after(start + 2, "*/");
    start += strspn(start, BLANKS);
  }
  if (*start == '"')
    *text = after(start + 1, "\"");
  else
    *text = start + (*start && strchr(PUNCTUATION, *start) ? 1 : strcspn(start, BLANKS PUNCTUATION "#"));
  return view_of(start, (size_t)(*text - start));
}

/* A node may have one `global:` label, which comes first; with no label at all, its list is global. `text` is just
 * inside the node's brace, and the result is where copying goes on. */
static const char *add_to_node(struct buffer *copy, const char *text, struct view node, const struct markers *markers) {
  struct words names = {0};
  VECTOR_EACH (const struct marker, marker, &markers->defined)
    if (marker->exported && view_is(node, marker->version ? marker->version : ""))
      WORDS_ADD(&names, text_format(" \"" MARKER_PREFIX "%s\";", marker->name),
                marker->has_stub ? text_format(" \"" STUB_PREFIX "%s\";", marker->name) : NULL);
  if (!names.count)
    return text;
  const char *rest = text;
  struct view first = next_token(&rest);
  bool labelled = view_is(next_token(&rest), ":") && *rest != ':';
  buffer_printf(copy, " global:%s ", words_join(&names, ""));
  return labelled && view_is(first, "global") ? rest : text;
}

struct error *version_script_add_markers(const struct linker_value *script, const struct markers *markers) {
  struct buffer original = {0}, copy = {0};
  struct error *error = file_read(script->text, &original);
  const char *text = pool_keep(&original).data, *copied = text, *path;
  TRY(error);
  struct view node = {0};
  int depth = 0;
  for (struct view token; (token = next_token(&text)).size;) {
    if (view_is(token, "{") && depth++ == 0) {
      buffer_add(&copy, copied, (size_t)(text - copied));
      copied = text = add_to_node(&copy, text, node, markers);
    }
    depth -= view_is(token, "}");
    node = view_is(token, ";") ? (struct view){0} : token;
  }
  buffer_add_string(&copy, copied);
  TRY(scratch_write(path_name(script->text), pool_keep(&copy), &path));
  script->word->text = text_format("%.*s%s", (int)(script->text - script->word->text), script->word->text, path);
  return NULL;
}
