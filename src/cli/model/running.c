#include "cli/model/running.h"

#include "base/file.h"
#include "cli/model/files.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#define DELETED " (deleted)"

static struct error *read_entry(unsigned pid, const char *name, struct view *contents) {
  struct buffer text = {0};
  struct error *error = file_read(text_format("/proc/%u/%s", pid, name), &text);
  *contents = pool_keep(&text);
  return error;
}

static const char *variable_in(struct view environment, const char *prefix) {
  for (struct view entry; view_split(&environment, 0, &entry);)
    if (view_starts_with(entry, prefix) && view_skip(&entry, strlen(prefix)))
      return text_of_view(entry);
  return NULL;
}

/* A process in a container sees other files under the same names. */
static const char *as_seen_by(unsigned pid, const char *path) {
  const char *inside = text_format("/proc/%u/root%s", pid, path);
  struct stat theirs, ours;
  if (stat(inside, &theirs))
    return path;
  return stat(path, &ours) == 0 && ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino ? path : inside;
}

/* A line of `maps` is: range, permissions, offset, device, inode, path. */
static bool maps_code(struct view line, struct view *path) {
  struct view fields[5];
  for (size_t i = 0; i < COUNT_OF(fields); i++)
    if (!view_split(&line, ' ', &fields[i]))
      return false;
  *path = view_trim(line);
  return memchr(fields[1].data, 'x', fields[1].size) && view_starts_with(*path, "/");
}

struct error *running_read(unsigned pid, struct running *running) {
  struct view maps, environment, path;
  TRY(read_entry(pid, "maps", &maps));
  TRY(read_entry(pid, "environ", &environment));
  char program[PATH_MAX] = "";
  if (readlink(text_format("/proc/%u/exe", pid), program, sizeof program - 1) < 0)
    return error_from_errno("cannot read /proc/%u/exe", pid);
  *running = (struct running){.library_path = variable_in(environment, "LD_LIBRARY_PATH="),
                              .preload = variable_in(environment, "LD_PRELOAD=")};
  struct words rising = {0};
  struct table *seen = pool_table();
  for (struct view line; view_split(&maps, '\n', &line);) {
    if (!maps_code(line, &path) || table_get(seen, path))
      continue;
    pool_put(seen, path, seen);
    const char *name = text_of_view(path), *reachable = as_seen_by(pid, name);
    if (view_ends_with(path, DELETED) && (strstr(name, ".so") || text_is(name, program)))
      POOL_PUSH(&running->lost, text_format("cannot read %s: it was removed or replaced after it was loaded", name));
    else if (text_is(name, program))
      running->program = reachable;
    else if (file_starts_with(reachable, ELFMAG))
      POOL_PUSH(&rising, reachable);
  }
  for (size_t i = rising.count; i--;)
    POOL_PUSH(&running->files, rising.items[i]);
  return NULL;
}
