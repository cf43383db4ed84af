/* What the user reads about a table: why data is missing, and the list of all mappings. */
#include "map/present.h"

#include <inttypes.h>

#define RANGE_FORMAT "0x%" PRIxPTR "..0x%" PRIxPTR " (%" PRIu64 " bytes)"
#define RANGE_ARGUMENTS(range) (range).begin, (range).end, range_size(range)

enum { OVERLAPS_SHOWN = 4 };

static void describe(struct buffer *text, const struct mapping *mapping) {
  if (*mapping->name)
    buffer_printf(text, "`%s` ", mapping->name);
  buffer_printf(text, RANGE_FORMAT, RANGE_ARGUMENTS(mapping->host));
  if (mapping->line)
    buffer_printf(text, ", mapped at %s:%" PRIu32, mapping->origin, mapping->line);
  else if (*mapping->origin)
    buffer_printf(text, ", mapped by %s", mapping->origin);
}

static void note_mapping(struct error *error, const char *label, const struct mapping *mapping) {
  if (!mapping)
    return;
  struct buffer text = {0};
  describe(&text, mapping);
  error_note(error, label, "%s", buffer_text(&text));
  buffer_free(&text);
}

struct error *report_surroundings(struct error *error, const struct present_table *table, struct range host) {
  error_note(error, "host range", RANGE_FORMAT, RANGE_ARGUMENTS(host));
  const struct mapping *mapping = present_find(table, host);
  if (!table->by_host) {
    error_note(error, "nearest", "nothing is mapped");
  } else if (!mapping) {
    note_mapping(error, "nearest", (const struct mapping *)tree_floor(table->by_host, host.begin));
    note_mapping(error, "nearest", (const struct mapping *)tree_ceiling(table->by_host, host.begin));
  }
  for (int shown = 0; mapping && shown < OVERLAPS_SHOWN; shown++, mapping = present_next(table, mapping, host))
    note_mapping(error, "overlaps", mapping);
  return error;
}

struct error *report_about(const struct work *work, enum error_kind kind, const char *name, const char *complaint) {
  if (name)
    return error_new(kind, "`%s` %s", name, complaint);
  if (work->routine)
    return error_new(kind, "the data given to %s %s", work->routine, complaint);
  return error_new(kind, "a clause's data %s", complaint);
}

struct error *report_missing(const struct work *work, struct range host, const char *name) {
  bool partly = present_find(work->table, host);
  struct error *error = report_about(work, ERROR_NOT_PRESENT, name,
                                     partly ? "is only partly present on the device" : "is not present on the device");
  return error_note(report_surroundings(error, work->table, host), "fix", "%s",
                    partly ? "map the whole range at once, or use only the part that is mapped"
                           : "map it first, with a data construct or `enter data`");
}

void map_each(struct present_table *table, void (*visit)(void *context, const struct map_entry *entry), void *context) {
  struct range all = {0, UINTPTR_MAX};
  pthread_mutex_lock(&table->lock);
  for (struct mapping *mapping = present_find(table, all); mapping; mapping = present_next(table, mapping, all))
    visit(context,
          &(struct map_entry){(void *)mapping->host.begin, mapping->by_device.key, range_size(mapping->host),
                              mapping->structured, mapping->dynamic, mapping->name, mapping->origin, mapping->line});
  pthread_mutex_unlock(&table->lock);
}

void map_describe(struct present_table *table, struct buffer *text) {
  struct range all = {0, UINTPTR_MAX};
  pthread_mutex_lock(&table->lock);
  for (struct mapping *mapping = present_find(table, all); mapping; mapping = present_next(table, mapping, all)) {
    buffer_add_string(text, "  ");
    describe(text, mapping);
    buffer_printf(text, ", device 0x%" PRIx64 ", structured %zu, dynamic %zu\n", mapping->by_device.key,
                  mapping->structured, mapping->dynamic);
  }
  pthread_mutex_unlock(&table->lock);
}
