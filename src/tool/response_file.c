#include "tool/response_file.h"

#include "base/file.h"

#include <ctype.h>
#include <unistd.h>

enum { DEPTH_LIMIT = 64, FILE_LIMIT = 2000 };

/* Null at the end of the text. */
static const char *next_word(const char **text) {
  const char *at = *text;
  while (isspace((unsigned char)*at))
    at++;
  if (!*at)
    return NULL;
  struct buffer word = {0};
  for (char quote = 0; *at && (quote || !isspace((unsigned char)*at)); at++) {
    if (*at == '\\' && at[1])
      buffer_add(&word, ++at, 1);
    else if (*at == quote)
      quote = 0;
    else if (!quote && (*at == '"' || *at == '\''))
      quote = *at;
    else
      buffer_add(&word, at, 1);
  }
  *text = at;
  return pool_keep(&word).data;
}

static struct error *expand(const char *word, struct words *words, unsigned depth, unsigned *files) {
  if (word[0] != '@' || access(word + 1, F_OK)) {
    POOL_PUSH(words, word);
    return NULL;
  }
  if (depth == DEPTH_LIMIT)
    return error_new(ERROR_USAGE, "the response file %s includes itself", word + 1);
  if (++*files > FILE_LIMIT)
    return error_new(ERROR_USAGE, "response files include more than %d others, such as %s", FILE_LIMIT, word + 1);
  struct buffer contents = {0};
  struct error *error = file_read(word + 1, &contents);
  for (const char *text = pool_keep(&contents).data, *next; !error && (next = next_word(&text));)
    error = expand(next, words, depth + 1, files);
  return error;
}

struct error *response_file_expand(const char *word, struct words *words) {
  return expand(word, words, 0, &(unsigned){0});
}

const char *response_file_quote(const char *word) {
  struct buffer quoted = {0};
  for (const char *c = word; *c; c++)
    buffer_printf(&quoted, "%s%c", isalnum((unsigned char)*c) || *c & 0x80 || strchr("+,-./:=@_", *c) ? "" : "\\", *c);
  return *word ? pool_keep(&quoted).data : "''";
}
