#include "tool/scratch.h"

#include "base/file.h"
#include "tool/path.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
  char folder[PATH_MAX];
  unsigned paths_given;
} scratch;

struct error *scratch_create(void) {
  const char *chosen = getenv("TMPDIR");
  const char *parent = chosen && access(chosen, W_OK | X_OK) == 0 ? path_resolve(chosen) : NULL;
  parent = parent ? parent : "/tmp";
  snprintf(scratch.folder, sizeof scratch.folder, "%s/gpuld-XXXXXX", parent);
  if (mkdtemp(scratch.folder) && setenv("TMPDIR", scratch.folder, 1) == 0)
    return NULL;
  return error_note(error_from_errno("cannot create a folder in %s", parent), "fix",
                    "set TMPDIR to a writable folder with room");
}

/* A tool that failed has removed what it wrote, so the test is whether a fair amount would fit. */
struct error *scratch_check_room(void) {
  enum { FAIR_SIZE = 32 << 20, FAIR_FILES = 8 };
  if (!scratch.folder[0])
    return NULL;
  signal(SIGXFSZ, SIG_IGN);
  int failure = 0;
  for (int i = 0; !failure && i < FAIR_FILES; i++) {
    int file = open(text_format("%s/room%d", scratch.folder, i), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    failure = file < 0 ? errno : posix_fallocate(file, 0, FAIR_SIZE / FAIR_FILES);
    if (file >= 0)
      close(file);
  }
  if (failure != ENOSPC && failure != EDQUOT)
    return NULL;
  errno = failure;
  return error_note(error_from_errno("TMPDIR, which is %s, is full or nearly so", path_folder(scratch.folder)), "fix",
                    "make room there, or set TMPDIR to another folder");
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
  (void)status, (void)type, (void)place;
  remove(path);
  return 0;
}

void scratch_remove(void) {
  if (scratch.folder[0])
    nftw(scratch.folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
  scratch.folder[0] = 0;
}

const char *scratch_path(const char *name) {
  const char *folder = text_format("%s/%u", scratch.folder, scratch.paths_given++);
  mkdir(folder, 0700); /* a failure shows when the file is written */
  return text_format("%s/%s", folder, name);
}

struct error *scratch_write(const char *name, struct view contents, const char **path) {
  *path = scratch_path(name);
  return file_write(*path, contents);
}

/* Such as /dev/null or a pipe, which must be written to and never replaced. */
static bool is_special(const char *path) {
  struct stat status;
  return text_is_among(path_folder(path), "/dev/ /dev/fd/ /proc/self/fd/") ||
         (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

void scratch_discard(const char *destination) {
  if (!is_special(destination))
    unlink(destination);
}

struct error *scratch_publish(const char *path, const char *destination) {
  bool special = is_special(destination);
  if (!special && rename(path, destination) == 0)
    return NULL;
  struct view contents;
  struct stat status;
  TRY(file_map(path, &contents));
  if (special)
    return file_write(destination, contents);
  TRY(file_replace(destination, contents));
  return stat(path, &status) || chmod(destination, status.st_mode) ? error_from_errno("cannot write %s", destination)
                                                                   : NULL;
}
