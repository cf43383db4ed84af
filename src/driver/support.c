#include "driver/support.h"

#include "base/file.h"
#include "driver/architecture.h"
#include "driver/glibc_names.h"
#include "driver/path.h"
#include "driver/process.h"
#include "driver/rewrite.h"
#include "driver/toolchain.h"
#include "format/archive.h"

/* GCC announces each definition in a comment, for its own linker. Reading those spares parsing 15 MB of PTX. */
#define ANNOUNCEMENT "\n// BEGIN GLOBAL "

/* In the order of search. The rest of libgomp is OpenMP, and works only in code compiled for that. */
static const struct {
  const char *name, *only;
} archives[] = {
    {"libm.a", NULL},      {"libgcc.a", NULL},        {"libc.a", NULL},
    {"libatomic.a", NULL}, {"libgomp.a", "atomic.o"}, {"libgfortran.a", NULL},
};

struct member {
  const char *name;
  struct view ptx;
  bool taken;
};

struct gathering {
  const char *folder;
  size_t archives_read;
  struct table *members; /* by the names that they define */
  struct table *taken_names;
  struct rewrite_plan plan;
  struct buffer manifest;
};

static struct error *find_folder(const char **folder) {
  struct words command = {0};
  struct printed printed;
  TRY(toolchain_command(TOOL_OFFLOAD, &command));
  WORDS_ADD(&command, "-print-libgcc-file-name");
  struct error *error = process_capture(&command, &printed);
  if (error)
    process_show(&printed);
  *folder = path_folder(text_of_view(view_trim(printed.output)));
  return error;
}

static struct member *new_member(const char *name, struct view ptx) {
  struct member *member = pool_allocate(sizeof *member);
  *member = (struct member){.name = name, .ptx = ptx};
  return member;
}

static void index_member(struct table *members, struct member *member) {
  const char *found;
  for (struct view rest = member->ptx; (found = memmem(rest.data, rest.size, ANNOUNCEMENT, strlen(ANNOUNCEMENT)));) {
    struct view line = {0}, kind;
    view_skip(&rest, (size_t)(found - rest.data) + 1);
    view_split(&(struct view){rest.data, rest.size}, '\n', &line);
    if (view_split(&line, ':', &kind) && view_ends_with(kind, " DEF") && !table_get(members, view_trim(line)))
      pool_put(members, view_trim(line), member);
  }
}

/* Some distributions keep newlib apart from GCC's own libraries. */
static const char *archive_path(const char *folder, const char *name) {
  const char *path = text_format("%s%s", folder, name);
  const char *apart = text_format("%s../../../../../../nvptx-none/lib/%s", folder, name);
  return path_is_file(path) ? path : path_is_file(apart) ? apart : NULL;
}

static struct error *read_next_archive(struct gathering *gathering) {
  if (!gathering->folder)
    TRY(find_folder(&gathering->folder));
  const char *name = archives[gathering->archives_read].name, *only = archives[gathering->archives_read].only;
  const char *path = archive_path(gathering->folder, name);
  gathering->archives_read++;
  struct view bytes;
  struct archive archive;
  if (!path)
    return NULL;
  TRY(file_map(path, &bytes));
  if (!archive_open(bytes, &archive))
    return error_new(ERROR_MALFORMED, "%s is not an archive", path);
  for (;;) {
    struct archive_member stored;
    TRY(error_prefix(archive_next(&archive, &stored), "%s", path));
    if (!stored.name.data)
      return NULL;
    if (only && !text_is_among(text_of_view(stored.name), only))
      continue;
    index_member(gathering->members,
                 new_member(text_format("%s(%.*s)", name, VIEW_ARGUMENTS(stored.name)), stored.bytes));
  }
}

static void take_names(struct table *taken_names, const struct device_symbols *symbols) {
  VECTOR_EACH (struct device_symbol *, symbol, &symbols->all)
    if ((*symbol)->defined)
      pool_put(taken_names, view_of_string((*symbol)->name), *symbol);
}

static struct error *take(struct gathering *gathering, const char *name, struct support *support) {
  struct view key = view_of_string(name);
  if (table_get(gathering->taken_names, key))
    return NULL;
  const char *forward = glibc_name_define(name);
  if (forward)
    pool_put(gathering->members, key, new_member(name, view_of_string(forward)));
  while (!table_get(gathering->members, key) && gathering->archives_read < COUNT_OF(archives))
    TRY(read_next_archive(gathering));
  struct member *member = table_get(gathering->members, key);
  if (!member || member->taken)
    return NULL;
  member->taken = true;
  struct device_object object = {.flags = OBJECT_SUPPORT, .source = view_of_string(member->name), .ptx = member->ptx};
  TRY(error_prefix(rewrite_ptx(&gathering->plan, &object.ptx), "%s", member->name));
  TRY(device_symbols_read_ptx(member->name, object.ptx, &support->symbols));
  take_names(gathering->taken_names, &support->symbols);
  manifest_add(&gathering->manifest, &object, NULL, 0);
  return NULL;
}

struct error *support_gather(const struct words *wanted, const struct device_symbols *own, struct support *support) {
  const struct architecture *architecture = architecture_for(own->sm ? own->sm : DEFAULT_SM);
  struct gathering gathering = {.members = pool_table(), .taken_names = pool_table()};
  gathering.plan = (struct rewrite_plan){
      .sm = architecture->sm, .ptx_version = architecture->ptx_version, .taken_names = gathering.taken_names};
  take_names(gathering.taken_names, own);
  *support = (struct support){0};
  struct error *error = NULL;
  for (size_t i = 0; i < wanted->count && !error; i++)
    error = take(&gathering, wanted->items[i], support);
  for (size_t i = 0; i < support->symbols.all.count && !error; i++)
    if (device_symbol_is_missing(support->symbols.all.items[i]))
      error = take(&gathering, support->symbols.all.items[i]->name, support);
  support->manifest = pool_keep(&gathering.manifest);
  return error;
}
