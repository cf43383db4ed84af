#include "cli/input/inputs.h"

#include "base/file.h"
#include "cli/model/bounds.h"
#include "cli/model/running.h"
#include "format/zip.h"
#include "tool/path.h"

#include <dirent.h>
#include <sys/stat.h>

#define PRELOAD_FILE "/etc/ld.so.preload"

struct loading {
  struct inputs *inputs;
  struct environment environment;
  struct process *current;
};

static bool succeeded(struct inputs *inputs, struct error *error) {
  if (!error)
    return true;
  POOL_PUSH(&inputs->errors, text_format("%s", error->message));
  error_free(error);
  return false;
}

static struct process *new_process(struct loading *loading) {
  struct process *process = pool_allocate(sizeof *process);
  *process = (struct process){.files = &loading->inputs->files, .environment = loading->environment};
  POOL_PUSH(&loading->inputs->processes, process);
  return process;
}

static void add_preloads(struct words *preloads, const char *list) {
  static const char separators[] = ": \t\n";
  while (list && *(list += strspn(list, separators))) {
    size_t size = strcspn(list, separators);
    POOL_PUSH(preloads, text_of_view(view_of(list, size)));
    list += size;
  }
}

static struct environment environment_of(const char *library_path, const char *preload) {
  struct environment environment = {.library_path = library_path};
  struct buffer for_all = {0};
  error_free(file_read(PRELOAD_FILE, &for_all));
  add_preloads(&environment.preloads, preload);
  add_preloads(&environment.preloads, pool_keep(&for_all).data);
  return environment;
}

/* Links to folders are not followed, so the walk cannot loop. */
static struct error *list_folder(struct inputs *inputs, const char *folder, unsigned depth, struct words *paths) {
  struct dirent **entries;
  if (depth > FOLDER_DEPTH_LIMIT)
    return error_new(ERROR_UNSUPPORTED, "%s: folders nest past the limit of %d levels", folder, FOLDER_DEPTH_LIMIT);
  int count = scandir(folder, &entries, NULL, alphasort);
  if (count < 0)
    return error_from_errno("cannot read %s", folder);
  const char *slash = view_ends_with(view_of_string(folder), "/") ? "" : "/";
  for (int i = 0; i < count; i++) {
    const char *name = entries[i]->d_name, *path = text_format("%s%s%s", folder, slash, name);
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
      if (!text_is(name, ".") && !text_is(name, ".."))
        succeeded(inputs, list_folder(inputs, path, depth + 1, paths));
    } else if (file_starts_with(path, ELFMAG)) {
      POOL_PUSH(paths, path);
    } else if (text_is(path_suffix(path), ".whl")) {
      succeeded(inputs, files_add_wheel(&inputs->files, path, paths));
    }
    free(entries[i]);
  }
  free(entries);
  return NULL;
}

static bool is_needed(const struct table *needed, const struct opened *member) {
  const char *soname = member->binary->soname;
  return table_get(needed, view_of_string(path_name(member->path))) ||
         (soname && table_get(needed, view_of_string(soname)));
}

/* A library may count on its user's RPATH and dependencies, so those that no other member needs are loaded first.
 * Objects and other processors' files are passed over, unless there is nothing else. */
static void load_members(struct loading *loading, const struct words *paths) {
  struct inputs *inputs = loading->inputs;
  VECTOR(struct opened) members = {0};
  struct table *needed = pool_table();
  struct error *foreign = NULL;
  VECTOR_EACH (const char *, path, paths) {
    struct binary *binary;
    struct error *error = files_open(&inputs->files, *path, &binary);
    if (error && error->kind == ERROR_USAGE) {
      error_free(error);
    } else if (error && error->kind == ERROR_UNSUPPORTED) {
      foreign = error_first(foreign, error);
    } else if (succeeded(inputs, error)) {
      POOL_PUSH(&members, (struct opened){*path, binary});
      VECTOR_EACH (const char *, name, &binary->needed)
        pool_put(needed, view_of_string(*name), name);
    }
  }
  if (members.count)
    error_free(foreign);
  else
    succeeded(inputs, foreign);
  for (int pass = 0; pass < 2; pass++) {
    VECTOR_EACH (struct opened, member, &members) {
      if (is_needed(needed, member) != pass)
        continue;
      bool is_apart = member->binary->is_program && !loading->current->mapped.count;
      succeeded(inputs, process_load(is_apart ? new_process(loading) : loading->current, member->path, LOAD_UNKNOWN));
    }
  }
}

/* False for a single file. */
static bool list_members(struct inputs *inputs, const char *path, struct words *members) {
  struct stat status;
  if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
    succeeded(inputs, list_folder(inputs, path, 0, members));
  else if (file_starts_with(path, ZIP_MAGIC))
    succeeded(inputs, files_add_wheel(&inputs->files, path, members));
  else
    return false;
  return true;
}

static struct error *load_file(struct loading *loading, const struct named_file *named) {
  struct binary *binary;
  TRY(files_open(&loading->inputs->files, named->path, &binary));
  if (binary->is_program && loading->current->program)
    loading->current = new_process(loading);
  return process_load(loading->current, named->path, named->mode);
}

/* Every wheel is in place before anything is loaded. */
static void load_named(struct loading *loading, const struct named_file *named, size_t count) {
  struct words *members = pool_allocate(count * sizeof *members);
  bool *has_members = pool_allocate(count);
  for (size_t i = 0; i < count; i++)
    has_members[i] = list_members(loading->inputs, named[i].path, &members[i]);
  for (size_t i = 0; i < count; i++) {
    if (has_members[i])
      load_members(loading, &members[i]);
    else
      succeeded(loading->inputs, load_file(loading, &named[i]));
  }
}

static struct error *load_running(struct loading *loading, unsigned pid) {
  struct running running;
  TRY(running_read(pid, &running));
  loading->current->environment = environment_of(running.library_path, running.preload);
  loading->current->mapped = running.files;
  words_add_all(&loading->inputs->errors, &running.lost);
  if (running.program)
    TRY(process_load(loading->current, running.program, LOAD_GLOBAL));
  load_members(loading, &running.files);
  return NULL;
}

struct inputs *inputs_load(const struct arguments *arguments) {
  struct inputs *inputs = pool_allocate(sizeof *inputs);
  inputs->files = files_new();
  struct loading loading = {.inputs = inputs};
  loading.environment = environment_of(arguments->library_path ? arguments->library_path : getenv("LD_LIBRARY_PATH"),
                                       arguments->preload ? arguments->preload : getenv("LD_PRELOAD"));
  loading.current = new_process(&loading);
  if (arguments->pid)
    succeeded(inputs, load_running(&loading, arguments->pid));
  load_named(&loading, arguments->files.items, arguments->files.count);
  return inputs;
}
