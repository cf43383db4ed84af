#include "tool/pool.h"

#include <stdarg.h>

static struct {
  VECTOR(void *) blocks;
  VECTOR(struct table *) tables;
} pool;

static void exit_on(struct error *error) {
  if (!error)
    return;
  error_print(error, stderr);
  exit(1);
}

static void *adopt(void *block) {
  exit_on(block ? VECTOR_PUSH(&pool.blocks, block) : error_no_memory());
  return block;
}

void *pool_allocate(size_t size) {
  return adopt(calloc(1, size ? size : 1));
}

struct view pool_keep(struct buffer *buffer) {
  exit_on(buffer_check(buffer));
  struct view view = buffer_view(buffer);
  if (buffer->data)
    adopt(buffer->data);
  *buffer = (struct buffer){0};
  return view;
}

struct table *pool_table(void) {
  struct table *table = pool_allocate(sizeof *table);
  exit_on(VECTOR_PUSH(&pool.tables, table));
  return table;
}

void pool_put(struct table *table, struct view key, const void *value) {
  exit_on(table_put(table, key, value));
}

void pool_release(void) {
  VECTOR_EACH (struct table *, table, &pool.tables)
    table_free(*table);
  VECTOR_EACH (void *, block, &pool.blocks)
    free(*block);
  VECTOR_FREE(&pool.tables);
  VECTOR_FREE(&pool.blocks);
}

void *pool_make_room(void *items, size_t count, size_t *capacity, size_t item_size) {
  if (count + 1 < *capacity)
    return items;
  *capacity = 2 * count + 4;
  void *larger = pool_allocate(*capacity * item_size);
  return count ? memcpy(larger, items, count * item_size) : larger;
}

const char *text_format(const char *format, ...) {
  char *text;
  va_list arguments;
  va_start(arguments, format);
  int size = vasprintf(&text, format, arguments);
  va_end(arguments);
  return adopt(size < 0 ? NULL : text);
}

const char *text_of_view(struct view view) {
  return text_format("%.*s", VIEW_ARGUMENTS(view));
}

bool text_is_among(const char *text, const char *list) {
  for (struct view rest = view_of_string(list), word; view_split(&rest, ' ', &word);)
    if (view_is(word, text))
      return true;
  return false;
}

void words_add_until_null(struct words *words, const char *const *items) {
  for (; items && *items; items++)
    POOL_PUSH(words, *items);
}

void words_add_all(struct words *words, const struct words *more) {
  words_add_until_null(words, more->items);
}

void words_add_split(struct words *words, const char *text, char separator) {
  for (struct view rest = view_of_string(text), word; view_split(&rest, separator, &word);)
    if (word.size)
      POOL_PUSH(words, text_of_view(word));
}

const char *words_join(const struct words *words, const char *separator) {
  struct buffer text = {0};
  for (size_t i = 0; i < words->count; i++)
    buffer_printf(&text, "%s%s", i ? separator : "", words->items[i]);
  return pool_keep(&text).data;
}
