/* Growable arrays of any type. A zeroed vector is empty; growing one moves its items.
 *
 *     VECTOR(int) numbers = {0};
 *     TRY(VECTOR_PUSH(&numbers, 7));
 *     VECTOR_EACH (int, number, &numbers)
 *       sum += *number;
 *     VECTOR_FREE(&numbers);
 */
#ifndef GPULD_BASE_VECTOR_H
#define GPULD_BASE_VECTOR_H

#include "base/error.h"

#include <stdbool.h>
#include <stdlib.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): types and declared names cannot be put in parentheses */
#define VECTOR(type)                                                                                                   \
  struct {                                                                                                             \
    type *items;                                                                                                       \
    size_t count, capacity;                                                                                            \
  }

#define VECTOR_EACH(type, item, vector)                                                                                \
  for (type *item = (vector)->items; item && item < (vector)->items + (vector)->count; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Makes room for `more` items; false without memory. */
#define VECTOR_RESERVE(vector, more)                                                                                   \
  ((vector)->capacity - (vector)->count >= (more) ||                                                                   \
   vector_grow(&(vector)->items, &(vector)->capacity, (vector)->count + (more), sizeof *(vector)->items))

/* Gives a `struct error *`. */
#define VECTOR_PUSH(vector, ...)                                                                                       \
  (VECTOR_RESERVE(vector, 1) ? ((vector)->items[(vector)->count] = (__VA_ARGS__), (vector)->count++, NULL)             \
                             : error_no_memory())

#define VECTOR_FREE(vector) (free((vector)->items), (vector)->items = NULL, (vector)->count = (vector)->capacity = 0)

bool vector_grow(void *items_pointer, size_t *capacity, size_t needed, size_t item_size);

#endif
