#include "link/cache.h"
#include "cli/commands/commands.h"

static struct error *size_to_keep(const struct arguments *arguments, const struct cache *cache, uint64_t *size) {
  const char *action = arguments->files.count ? arguments->files.items[0].path : "show";
  if (arguments->files.count > 1 || !text_is_among(action, "show prune clear"))
    return error_new(ERROR_USAGE, "cache takes one of show, prune and clear");
  if (arguments->has_size && !text_is(action, "prune"))
    return error_new(ERROR_USAGE, "--size goes with `cache prune`");
  if (text_is(action, "prune"))
    *size = arguments->has_size ? arguments->size : cache->size_limit;
  else
    *size = text_is(action, "clear") ? 0 : UINT64_MAX;
  return NULL;
}

static struct error *run(const struct arguments *arguments, struct cache *cache) {
  uint64_t size;
  struct cache_usage before, left;
  TRY(cache_open(cache));
  TRY(size_to_keep(arguments, cache, &size));
  TRY(cache_prune(cache, UINT64_MAX, &before));
  TRY(cache_prune(cache, size, &left));
  uint64_t removed = before.entries > left.entries ? before.entries - left.entries : 0;
  if (arguments->json) {
    json_begin("cache");
    json_string("folder", cache->folder.data);
    json_number("entries", left.entries);
    json_number("size", left.size);
    json_number("size_limit", cache->size_limit);
    json_number("removed", removed);
    json_end();
  } else {
    print_line("%s", cache->folder.data);
    if (size != UINT64_MAX)
      print_note("removed", text_count(removed, "image"));
    print_note("holds", text_format("%s, %s", text_count(left.entries, "image"), text_size(left.size)));
    print_note("limit", text_size(cache->size_limit));
  }
  return left.size > size ? error_new(ERROR_OTHER, "cannot remove images from %s", cache->folder.data) : NULL;
}

enum exit_status command_cache(const struct arguments *arguments) {
  struct cache cache;
  struct error *error = run(arguments, &cache);
  cache_close(&cache);
  return error ? print_error(error) : STATUS_CLEAN;
}
