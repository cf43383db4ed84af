/* Each event has a list of callbacks, newest first. An entry is never removed: it is dormant while its count is 0. */
#include "trace/callbacks.h"

#include "base/view.h"
#include "trace/trace.h"

#include <dlfcn.h>
#include <stdlib.h>

struct entry {
  struct entry *older;
  acc_prof_callback callback;
  atomic_int count;
  atomic_bool is_off;
};

/* The switch of acc_ev_none is for all events. */
static struct {
  _Atomic(struct entry *) newest;
  atomic_bool is_off;
} events[acc_ev_last];

atomic_int callbacks_count = 1;

/* The reference makes a program export its own definition, and also finds one that was preloaded. */
#pragma weak acc_register_library

static struct entry *find_entry(struct entry *entry, acc_prof_callback callback) {
  while (entry && entry->callback != callback)
    entry = entry->older;
  return entry;
}

static struct entry *find_or_add_entry(acc_event_t event, acc_prof_callback callback) {
  struct entry *newest = events[event].newest, *entry;
  while (!(entry = find_entry(newest, callback))) {
    if (!(entry = malloc(sizeof *entry)))
      return NULL;
    *entry = (struct entry){.older = newest, .callback = callback};
    if (atomic_compare_exchange_strong(&events[event].newest, &newest, entry))
      break;
    free(entry);
  }
  return entry;
}

static void count_out(struct entry *entry) {
  int count = entry->count;
  while (count && !atomic_compare_exchange_weak(&entry->count, &count, count - 1))
    ;
  if (count == 1)
    entry->is_off = false;
  if (count) {
    callbacks_count--;
    trace_is_on--;
  }
}

struct error *callbacks_change(acc_event_t event, acc_prof_callback callback, acc_register_t how, bool on) {
  if ((unsigned)event >= acc_ev_last || (event == acc_ev_none && (callback || how == acc_reg)))
    return error_new(ERROR_USAGE, "%d is not an event that takes a callback", (int)event);
  if (how != acc_reg && how != acc_toggle)
    return error_new(ERROR_USAGE, "%d is none of acc_reg, acc_toggle and acc_toggle_per_thread", (int)how);
  if (how == acc_reg && !callback)
    return error_new(ERROR_USAGE, "the callback is a null pointer");
  struct entry *entry = find_entry(events[event].newest, callback);
  if (!callback) {
    events[event].is_off = !on;
  } else if (how == acc_reg && on) {
    if (!(entry = find_or_add_entry(event, callback)))
      return error_no_memory();
    entry->count++;
    callbacks_count++;
    trace_is_on++;
  } else if (entry && how == acc_reg) {
    count_out(entry);
  } else if (entry && entry->count) {
    entry->is_off = !on;
  }
  return NULL;
}

static void call_from(const struct entry *entry, bool is_end, acc_prof_info *what, acc_event_info *event,
                      acc_api_info *api) {
  if (!entry)
    return;
  if (!is_end)
    call_from(entry->older, is_end, what, event, api);
  if (entry->count && !entry->is_off)
    entry->callback(what, event, api);
  if (is_end)
    call_from(entry->older, is_end, what, event, api);
}

void callbacks_call(bool is_end, acc_prof_info *what, acc_event_info *event, acc_api_info *api) {
  if (!events[acc_ev_none].is_off && !events[what->event_type].is_off)
    call_from(events[what->event_type].newest, is_end, what, event, api);
}

/* The standard names no routine for a tool to look up. */
static acc_query_fn look_up(const char *name) {
  (void)name;
  return NULL;
}

/* GCC's runtime has a function of that name too, which ends the process. */
static bool is_of_a_tool(__typeof__(&acc_register_library) start) {
  Dl_info own, other;
  if (!start || !dladdr(start, &own))
    return start;
  void *library = dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  void *sign = library ? dlsym(library, "GOACC_data_start") : NULL;
  bool is_gccs = sign && dladdr(sign, &other) && other.dli_fbase == own.dli_fbase;
  if (library)
    dlclose(library);
  return !is_gccs;
}

static struct error *load_tool(struct view name, acc_prof_reg add, acc_prof_reg remove) {
  char *path = strndup(name.data, name.size);
  if (!path)
    return error_no_memory();
  void *tool = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
  free(path);
  if (!tool)
    return error_note(error_new(ERROR_USAGE, "ACC_PROFLIB: %s", dlerror()), "fix", "list libraries, with `;` between");
  __typeof__(&acc_register_library) start = dlsym(tool, "acc_register_library");
  if (!is_of_a_tool(start))
    return error_new(ERROR_USAGE, "ACC_PROFLIB: %.*s does not define acc_register_library", VIEW_ARGUMENTS(name));
  if (start != acc_register_library)
    start(add, remove, look_up);
  return NULL;
}

struct error *callbacks_load_tools(acc_prof_reg add, acc_prof_reg remove) {
  static atomic_bool loaded;
  if (loaded || atomic_exchange(&loaded, true))
    return NULL;
  if (is_of_a_tool(acc_register_library))
    acc_register_library(add, remove, look_up);
  const char *list = secure_getenv("ACC_PROFLIB");
  struct error *error = NULL;
  for (struct view rest = view_of_string(list ? list : ""), name; rest.size && !error;) {
    view_split(&rest, ';', &name);
    if (view_trim(name).size)
      error = load_tool(view_trim(name), add, remove);
  }
  callbacks_count--;
  return error;
}
