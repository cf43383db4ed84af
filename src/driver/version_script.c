#include "driver/version_script.h"

#include "base/file.h"
#include "driver/path.h"
#include "driver/scratch.h"
#include "format/records.h"

#define BLANKS " \t\r\n\f\v"
#define PUNCTUATION "{};:"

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
      POOL_PUSH(&names, text_format(" \"" MARKER_PREFIX "%s\";", marker->name));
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
