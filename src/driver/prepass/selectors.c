#include "driver/prepass/selectors.h"

#include <strings.h>

/* A word keeps its length, and so Fortran's columns. `word` is at its opening quote, if it has one. */
static bool respell(char *word, size_t size) {
  size_t quotes = *word == '"' || *word == '\'' ? 2 : 0;
  const char *name = word + quotes / 2;
  bool is_host = size - quotes == strlen("host") && !strncasecmp(name, "host", size - quotes);
  if (!is_host && (size - quotes != strlen("nohost") || strncasecmp(name, "nohost", size - quotes) != 0))
    return false;
  memset(word, ' ', size);
  word[0] = is_host ? 'c' : 'g', word[1] = 'p', word[2] = 'u';
  return true;
}

bool selectors_respell(struct view *line) {
  char *text = (char *)text_of_view(*line), *at = strchr(text, '{');
  bool changed = false;
  while (at && (at = strcasestr(at, "kind"))) {
    at += strlen("kind");
    at += strspn(at, " \t");
    while (*at == '(' || *at == ',') {
      at += 1 + strspn(at + 1, " \t");
      size_t size = strcspn(at, " \t,)");
      changed |= respell(at, size);
      at += size + strspn(at + size, " \t");
    }
  }
  *line = view_of_string(text);
  return changed;
}
