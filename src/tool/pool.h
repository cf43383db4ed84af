/* The memory of one command. A driver's strings and lists refer to each other freely and all live until the command
 * ends, so they share one pool that pool_release frees. Files that a driver maps stay mapped as long.
 *
 * Nothing here returns a failure: without memory the driver says so and exits, which removes its temporaries. */
#ifndef GPULD_TOOL_POOL_H
#define GPULD_TOOL_POOL_H

#include "base/buffer.h"
#include "base/table.h"
#include "base/vector.h"

/* Zeroed. */
void *pool_allocate(size_t size);
/* Takes over a buffer's bytes and leaves it empty. */
struct view pool_keep(struct buffer *buffer);
struct table *pool_table(void);
void pool_put(struct table *table, struct view key, const void *value);
void pool_release(void);

/* Like VECTOR_PUSH, for a vector that lives in the pool. A zeroed item always follows the last one. */
#define POOL_PUSH(vector, ...)                                                                                         \
  ((vector)->items = pool_make_room((vector)->items, (vector)->count, &(vector)->capacity, sizeof *(vector)->items),   \
   (vector)->items[(vector)->count] = (__VA_ARGS__), (void)(vector)->count++)
void *pool_make_room(void *items, size_t count, size_t *capacity, size_t item_size);

const char *text_format(const char *format, ...) PRINTF_LIKE(1);
const char *text_of_view(struct view view);

static inline bool text_is(const char *text, const char *other) {
  return strcmp(text, other) == 0;
}
/* What follows the prefix, or null when the text does not start with it. */
static inline const char *text_after(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}
/* Whether the text is one of the words in a list separated by spaces. */
bool text_is_among(const char *text, const char *list);

/* A command line, or any other list of strings. */
struct words {
  const char **items;
  size_t count, capacity;
};

#define WORDS_ADD(words, ...) words_add_until_null(words, (const char *const[]){__VA_ARGS__, NULL})
void words_add_until_null(struct words *words, const char *const *items);
void words_add_all(struct words *words, const struct words *more);
void words_add_split(struct words *words, const char *text, char separator);
const char *words_join(const struct words *words, const char *separator);

#endif
