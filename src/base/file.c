#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct error *file_read(const char *path, struct buffer *contents) {
  int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return error_from_errno("cannot read %s", path);
  char block[16384];
  ssize_t size = 0;
  while (!contents->failed && (size = TEMP_FAILURE_RETRY(read(descriptor, block, sizeof block))) > 0)
    buffer_add(contents, block, (size_t)size);
  struct error *error = buffer_check(contents);
  if (!error && size < 0)
    error = error_from_errno("cannot read %s", path);
  close(descriptor);
  return error;
}

static struct error *map_descriptor(int descriptor, const char *path, struct view *contents) {
  struct stat status;
  if (fstat(descriptor, &status))
    return error_from_errno("cannot read %s", path);
  if (!S_ISREG(status.st_mode))
    return error_new(ERROR_OTHER, "cannot read %s: not a regular file", path);
  void *data = status.st_size ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0) : NULL;
  if (data == MAP_FAILED)
    return error_from_errno("cannot read %s", path);
  *contents = view_of(data, (size_t)status.st_size);
  return NULL;
}

struct error *file_map(const char *path, struct view *contents) {
  int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* opening a FIFO would otherwise wait */
  if (descriptor < 0)
    return error_from_errno("cannot read %s", path);
  struct error *error = map_descriptor(descriptor, path, contents);
  close(descriptor);
  return error;
}

void file_unmap(struct view contents) {
  if (contents.size)
    munmap((void *)contents.data, contents.size);
}

static struct error *write_and_close(int descriptor, const char *path, struct view contents) {
  if (descriptor < 0)
    return error_from_errno("cannot write %s", path);
  struct error *error = NULL;
  while (contents.size && !error) {
    ssize_t size = TEMP_FAILURE_RETRY(write(descriptor, contents.data, contents.size));
    if (size < 0 || !view_skip(&contents, (size_t)size))
      error = error_from_errno("cannot write %s", path);
  }
  if (close(descriptor) && !error)
    error = error_from_errno("cannot write %s", path);
  return error;
}

struct error *file_write(const char *path, struct view contents) {
  return write_and_close(open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), path, contents);
}

struct error *file_replace(const char *path, struct view contents) {
  char *draft;
  if (asprintf(&draft, "%s.XXXXXX", path) < 0)
    return error_no_memory();
  int descriptor = mkostemp(draft, O_CLOEXEC);
  struct error *error = write_and_close(descriptor, path, contents);
  if (!error && rename(draft, path))
    error = error_from_errno("cannot write %s", path);
  if (error && descriptor >= 0)
    unlink(draft);
  free(draft);
  return error;
}

struct error *folder_create(const char *path) {
  char *copy = strdup(path);
  if (!copy)
    return error_no_memory();
  for (char *slash = strchr(copy, '/'); slash; slash = strchr(slash + 1, '/')) {
    *slash = 0;
    mkdir(copy, 0700); /* a failure here shows again in the last step */
    *slash = '/';
  }
  free(copy);
  return mkdir(path, 0700) && errno != EEXIST ? error_from_errno("cannot create %s", path) : NULL;
}
