#include "cli/model/files.h"

#include "base/file.h"
#include "cli/model/bounds.h"
#include "format/zip.h"
#include "tool/path.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* No real file can be under this. */
#define WHEEL_PREFIX "/dev/null/"
#define SITE_PACKAGES "lib/python3/site-packages/"

struct wheel_member {
  struct zip_member zip;
  const char *shown;
  struct binary *binary;
};

struct files files_new(void) {
  return (struct files){.by_identity = pool_table(), .wheel_members = pool_table()};
}

static const char *without_dots(const char *path) {
  struct words parts = {0};
  for (struct view rest = view_of_string(path), part; view_split(&rest, '/', &part);) {
    if (view_is(part, ".."))
      parts.count -= parts.count > 0;
    else if (part.size && !view_is(part, "."))
      POOL_PUSH(&parts, text_of_view(part));
  }
  return text_format("/%s", words_join(&parts, "/"));
}

static struct wheel_member *member_at(const struct files *files, const char *path) {
  return text_after(path, WHEEL_PREFIX) ? table_get(files->wheel_members, view_of_string(without_dots(path))) : NULL;
}

bool files_exist(const struct files *files, const char *path) {
  return member_at(files, path) || path_is_file(path);
}

const char *files_show(const struct files *files, const char *path) {
  const struct wheel_member *member = member_at(files, path);
  if (member || !text_after(path, WHEEL_PREFIX))
    return member ? member->shown : path;
  const char *plain = without_dots(path), *in_site = text_after(plain, WHEEL_PREFIX SITE_PACKAGES);
  const char *in_prefix = text_after(plain, WHEEL_PREFIX);
  return in_site ? text_format("SITE-PACKAGES/%s", in_site) : text_format("PREFIX/%s", in_prefix ? in_prefix : "..");
}

static struct error *write_piece(void *stream, struct view piece) {
  return fwrite(piece.data, 1, piece.size, stream) == piece.size && fflush(stream) == 0
             ? NULL
             : error_from_errno("cannot unpack it into TMPDIR");
}

static FILE *open_temporary(void) {
  const char *folder = getenv("TMPDIR");
  int descriptor = open(folder && *folder ? folder : P_tmpdir, O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);
  return descriptor < 0 ? tmpfile() : fdopen(descriptor, "w+");
}

static struct error *unpack(struct wheel_member *member) {
  FILE *stream = open_temporary();
  if (!stream)
    return error_from_errno("cannot make a temporary file in TMPDIR");
  struct error *error = zip_unpack(&member->zip, write_piece, stream);
  void *bytes = error ? NULL : mmap(NULL, member->zip.size, PROT_READ, MAP_PRIVATE, fileno(stream), 0);
  if (bytes == MAP_FAILED)
    error = error_from_errno("cannot map it");
  fclose(stream);
  return error ? error : binary_read(view_of(bytes, member->zip.size), &member->binary);
}

struct error *files_open(struct files *files, const char *path, struct binary **binary) {
  struct wheel_member *member = member_at(files, path);
  if (member) {
    if (!member->binary) {
      TRY(error_prefix(unpack(member), "%s", member->shown));
      POOL_PUSH(&files->opened, (struct opened){path, member->binary});
    }
    *binary = member->binary;
    return NULL;
  }
  struct stat status;
  if (stat(path, &status))
    return error_from_errno("cannot read %s", path);
  struct view bytes, identity = view_of_string(text_format("%jx:%jx", status.st_dev, status.st_ino));
  if ((*binary = table_get(files->by_identity, identity)))
    return NULL;
  TRY(file_map(path, &bytes));
  struct error *error = binary_read(bytes, binary);
  if (error) {
    file_unmap(bytes);
    return error_prefix(error, "%s", path);
  }
  pool_put(files->by_identity, identity, *binary);
  POOL_PUSH(&files->opened, (struct opened){path, *binary});
  return NULL;
}

bool file_starts_with(const char *path, const char *magic) {
  char start[8];
  int descriptor = path_is_file(path) ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
  if (descriptor < 0)
    return false;
  ssize_t size = read(descriptor, start, sizeof start);
  close(descriptor);
  return size > 0 && view_starts_with(view_of(start, (size_t)size), magic);
}

/* Members under NAME.data/ go where pip puts them. */
static const char *installed_path(struct view name) {
  static const char *const schemes[][2] = {
      {"platlib", SITE_PACKAGES}, {"purelib", SITE_PACKAGES}, {"scripts", "bin/"}, {"data", ""}};
  struct view rest = name, top, scheme;
  if (view_split(&rest, '/', &top) && view_ends_with(top, ".data") && view_split(&rest, '/', &scheme))
    for (size_t i = 0; i < COUNT_OF(schemes); i++)
      if (view_is(scheme, schemes[i][0]))
        return without_dots(text_format(WHEEL_PREFIX "%s%.*s", schemes[i][1], VIEW_ARGUMENTS(rest)));
  return without_dots(text_format(WHEEL_PREFIX SITE_PACKAGES "%.*s", VIEW_ARGUMENTS(name)));
}

static struct error *add_members(struct files *files, const char *wheel, struct view bytes, struct words *paths) {
  struct zip zip;
  TRY(zip_open(bytes, &zip));
  for (uint64_t total = 0;;) {
    struct zip_member entry;
    char start[SELFMAG];
    TRY(zip_next(&zip, &entry));
    if (!entry.name.data)
      return NULL;
    if (entry.size < sizeof start)
      continue;
    if (!zip_peek(&entry, start, sizeof start))
      return error_new(ERROR_MALFORMED, "%.*s is truncated or damaged", VIEW_ARGUMENTS(entry.name));
    if (!elf_has_magic(view_of(start, sizeof start)))
      continue;
    if (entry.size > (uint64_t)WHEEL_MEMBER_GIB_LIMIT << 30 || (total += entry.size) > (uint64_t)WHEEL_GIB_LIMIT << 30)
      return error_new(ERROR_UNSUPPORTED, "%.*s unpacks past the limit of %d GiB a member and %d GiB a wheel",
                       VIEW_ARGUMENTS(entry.name), WHEEL_MEMBER_GIB_LIMIT, WHEEL_GIB_LIMIT);
    const char *path = installed_path(entry.name);
    if (!text_after(path, WHEEL_PREFIX))
      return error_new(ERROR_MALFORMED, "%.*s would be installed outside the prefix", VIEW_ARGUMENTS(entry.name));
    struct wheel_member *member = pool_allocate(sizeof *member);
    *member = (struct wheel_member){.zip = entry, .shown = text_format("%s/%.*s", wheel, VIEW_ARGUMENTS(entry.name))};
    pool_put(files->wheel_members, view_of_string(path), member);
    POOL_PUSH(paths, path);
  }
}

struct error *files_add_wheel(struct files *files, const char *wheel, struct words *paths) {
  struct view bytes;
  TRY(file_map(wheel, &bytes));
  return error_prefix(add_members(files, wheel, bytes, paths), "%s", wheel);
}
