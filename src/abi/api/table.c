/* Reading the present table. */
#include "abi/api/errors.h"
#include "map/map.h"
#include "runtime/call.h"

gpuld_error *gpuld_device_address(const void *host, size_t size, void **device) {
  struct call call;
  struct error *error = call_begin(&call, NULL);
  if (!error)
    error = call_touch(&call, host, size ? size : 1);
  if (!error)
    *device = call.table ? (void *)map_device_address(call.table, host, size) : (void *)host;
  return public_error(call_leave(&call, error));
}

/* Each row's name and origin follow one another in `strings`. */
struct listing {
  struct buffer rows, strings;
};

static void add_row(void *context, const struct map_entry *entry) {
  struct listing *listing = context;
  gpuld_mapping row = {.host = entry->host,
                       .device = (void *)entry->device,
                       .size = entry->size,
                       .structured = entry->structured,
                       .dynamic = entry->dynamic,
                       .line = entry->line};
  buffer_add(&listing->rows, &row, sizeof row);
  buffer_add(&listing->strings, entry->name, strlen(entry->name) + 1);
  buffer_add(&listing->strings, entry->origin, strlen(entry->origin) + 1);
}

static const char *take_string(const char **strings) {
  const char *first = *strings;
  *strings += strlen(first) + 1;
  return first;
}

static struct error *join(struct listing *listing, gpuld_mapping **mappings, size_t *count) {
  size_t size = listing->rows.size;
  buffer_add_view(&listing->rows, buffer_view(&listing->strings));
  TRY(buffer_check(&listing->strings));
  TRY(buffer_check(&listing->rows));
  *mappings = (gpuld_mapping *)listing->rows.data;
  *count = size / sizeof **mappings;
  const char *strings = buffer_text(&listing->rows) + size;
  for (size_t index = 0; index < *count; index++) {
    (*mappings)[index].name = take_string(&strings);
    (*mappings)[index].origin = take_string(&strings);
  }
  listing->rows = (struct buffer){0};
  return NULL;
}

gpuld_error *gpuld_present_table(gpuld_mapping **mappings, size_t *count) {
  struct call call;
  struct listing listing = {0};
  struct error *error = call_begin(&call, NULL);
  if (!error && call.table)
    map_each(call.table, add_row, &listing);
  if (!error)
    error = join(&listing, mappings, count);
  buffer_free(&listing.rows);
  buffer_free(&listing.strings);
  return public_error(call_leave(&call, error));
}
