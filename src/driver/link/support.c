#include "driver/link/support.h"

#include "base/file.h"
#include "driver/command/architecture.h"
#include "driver/compile/rewrite.h"
#include "driver/link/glibc_names.h"
#include "driver/link/openmp_support.h"
#include "format/archive.h"
#include "tool/path.h"
#include "tool/process.h"
#include "tool/toolchain.h"

/* GCC announces each definition in a comment, for its own linker. Reading those spares parsing 15 MB of PTX. */
#define ANNOUNCEMENT "\n// BEGIN GLOBAL "

/* In the order of search. The rest of libgomp is OpenMP, and works only in code compiled for that. */
static const struct {
  const char *name, *only; /* the members of use to plain code, if not all */
} archives[] = {
    {"libm.a", NULL},      {"libgcc.a", NULL},        {"libc.a", NULL},
    {"libatomic.a", NULL}, {"libgomp.a", "atomic.o"}, {"libgfortran.a", NULL},
};

struct member {
  const char *name;
  struct view ptx;
  bool taken;
};

/* Of one flavour (OBJECT_OPENMP). Each has its own build of the archives. */
struct gathering {
  const char *folder;
  size_t archives_read;
  struct table *members; /* by the names that they define */
  struct table *taken_names;
  struct rewrite_plan plan;
  struct device_symbols symbols;
  size_t symbols_sought;
  struct gathering *other;
  struct buffer *manifest;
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
static const char *archive_path(const struct gathering *gathering, const char *name) {
  const char *folder = gathering->folder, *flavour = gathering->plan.is_openmp ? "mgomp/" : "";
  const char *path = text_format("%s%s%s", folder, flavour, name);
  const char *apart = text_format("%s../../../../../../nvptx-none/lib/%s%s", folder, flavour, name);
  return path_is_file(path) ? path : path_is_file(apart) ? apart : NULL;
}

static struct error *read_next_archive(struct gathering *gathering) {
  if (!gathering->folder)
    TRY(find_folder(&gathering->folder));
  const char *name = archives[gathering->archives_read].name, *only = archives[gathering->archives_read].only;
  const char *path = archive_path(gathering, name);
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
    if (only && !gathering->plan.is_openmp && !text_is_among(text_of_view(stored.name), only))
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

static bool is_openmp_name(const char *name) {
  return text_after(name, "omp_") || text_after(name, "GOMP_") || openmp_support_define(name);
}

/* What has only one flavour is taken in that one: the device link makes a thunk, or keeps plain kernels away. */
static struct error *take(struct gathering *gathering, const char *name, struct support *support) {
  struct view key = view_of_string(name);
  bool is_openmp = gathering->plan.is_openmp;
  if (table_get(gathering->taken_names, key))
    return NULL;
  if (is_openmp && glibc_name_define(name))
    return take(gathering->other, name, support);
  const char *own = is_openmp ? openmp_support_define(name) : glibc_name_define(name);
  if (own)
    pool_put(gathering->members, key, new_member(name, view_of_string(own)));
  while (!table_get(gathering->members, key) && gathering->archives_read < COUNT_OF(archives))
    TRY(read_next_archive(gathering));
  struct member *member = table_get(gathering->members, key);
  if (!member || member->taken)
    return !member && !is_openmp && is_openmp_name(name) ? take(gathering->other, name, support) : NULL;
  member->taken = true;
  struct device_object object = {.flags = OBJECT_SUPPORT | (is_openmp ? OBJECT_OPENMP : 0),
                                 .source = view_of_string(member->name),
                                 .ptx = member->ptx};
  TRY(error_prefix(rewrite_ptx(&gathering->plan, &object.ptx), "%s", member->name));
  TRY(device_symbols_read_object(&object, &gathering->symbols));
  TRY(device_symbols_read_object(&object, &support->symbols));
  take_names(gathering->taken_names, &gathering->symbols);
  manifest_add(gathering->manifest, &object, NULL, 0);
  return NULL;
}

static bool has_unsought(const struct gathering *gathering) {
  return gathering->symbols_sought < gathering->symbols.all.count;
}

static struct error *take_all(struct gathering *plain, const struct words *wanted, const struct device_symbols *own,
                              struct support *support) {
  VECTOR_EACH (const char *, name, wanted) {
    const struct device_symbol *symbol = device_symbols_find(own, *name);
    if (symbol->needed_by_openmp)
      TRY(take(plain->other, *name, support));
    if (symbol->needed_by_plain)
      TRY(take(plain, *name, support));
  }
  while (has_unsought(plain) || has_unsought(plain->other)) {
    struct gathering *gathering = has_unsought(plain) ? plain : plain->other;
    const struct device_symbol *symbol = gathering->symbols.all.items[gathering->symbols_sought++];
    if (device_symbol_is_missing(symbol))
      TRY(take(gathering, symbol->name, support));
  }
  return NULL;
}

struct error *support_gather(const struct words *wanted, const struct device_symbols *own, struct support *support) {
  const struct architecture *architecture = architecture_for(own->sm ? own->sm : DEFAULT_SM);
  struct buffer manifest = {0};
  struct gathering flavours[2];
  for (int is_openmp = 0; is_openmp < 2; is_openmp++) {
    struct table *taken_names = pool_table();
    take_names(taken_names, own);
    flavours[is_openmp] = (struct gathering){.members = pool_table(),
                                             .taken_names = taken_names,
                                             .plan = {.sm = architecture->sm,
                                                      .ptx_version = architecture->ptx_version,
                                                      .is_openmp = is_openmp,
                                                      .taken_names = taken_names},
                                             .other = &flavours[!is_openmp],
                                             .manifest = &manifest};
  }
  *support = (struct support){0};
  struct error *error = take_all(&flavours[0], wanted, own, support);
  support->manifest = pool_keep(&manifest);
  return error;
}
