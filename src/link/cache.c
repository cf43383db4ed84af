/* An entry is the key, the cubin's digest, then the cubin. It is named for its key, appears by rename, and has its time
 * of change set at each use. */
#include "link/cache.h"

#include "base/cache_folder.h"
#include "base/file.h"
#include "base/settings.h"
#include "base/vector.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define DEFAULT_SIZE_LIMIT (UINT64_C(1) << 30)
#define PRUNING_STEPS 64 /* a process prunes at its first write, and then after this share of the limit */
#define KEY_DIGITS 32
#define LOCK_POLL_MILLISECONDS 5
#define LOCK_PATIENCE_SECONDS 120
/* A thread of this process may need the loader's lock to finish its link, and a waiting constructor holds that lock. */
#define LOCK_PATIENCE_SECONDS_WITHIN_PROCESS 1
#define LEFTOVER_SECONDS 3600 /* a draft or lock this old was left by a process that died */

struct entry_header {
  struct digest key, contents;
};

static atomic_uint locks_held;

struct error *cache_open(struct cache *cache) {
  *cache = (struct cache){.size_limit = DEFAULT_SIZE_LIMIT};
  struct setting limit;
  if (setting_find("GPULD_CACHE_SIZE", &limit))
    TRY(setting_number(&limit, &cache->size_limit));
  return cache_folder_open(&cache->folder);
}

void cache_close(struct cache *cache) {
  buffer_free(&cache->folder);
}

static bool path_of(const struct cache *cache, struct digest key, const char *suffix, char path[PATH_MAX]) {
  return snprintf(path, PATH_MAX, "%s/%016" PRIx64 "%016" PRIx64 "%s", cache->folder.data, key.high, key.low, suffix) <
         PATH_MAX;
}

bool cache_read(const struct cache *cache, struct digest key, struct buffer *cubin) {
  char path[PATH_MAX];
  if (!path_of(cache, key, ".image", path))
    return false;
  struct buffer file = {0};
  struct error *error = file_read(path, &file);
  struct view rest = buffer_view(&file);
  struct entry_header header;
  bool hit = !error && view_read(rest, 0, &header, sizeof header) && view_skip(&rest, sizeof header) &&
             digest_equal(header.key, key) && digest_equal(header.contents, digest_bytes(rest));
  if (hit) {
    buffer_add_view(cubin, rest);
    utimensat(AT_FDCWD, path, NULL, 0);
  }
  error_free(error);
  buffer_free(&file);
  return hit;
}

/* Pruning reads the whole folder, and a library may write hundreds of entries. */
static struct error *prune_now_and_then(const struct cache *cache, uint64_t written) {
  static _Atomic int64_t allowance;
  if (atomic_fetch_sub(&allowance, (int64_t)written) > (int64_t)written)
    return NULL;
  allowance = (int64_t)(cache->size_limit / PRUNING_STEPS);
  struct cache_usage left;
  return cache_prune(cache, cache->size_limit, &left);
}

struct error *cache_write(const struct cache *cache, struct digest key, struct view cubin) {
  char path[PATH_MAX];
  if (!path_of(cache, key, ".image", path) || sizeof(struct entry_header) + cubin.size > cache->size_limit)
    return NULL;
  struct rlimit limit; /* writing past it would end the process with SIGXFSZ */
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && sizeof(struct entry_header) + cubin.size > limit.rlim_cur)
    return error_new(ERROR_OTHER, "cannot write %s: it is larger than `ulimit -f` allows", path);
  struct buffer file = {0};
  buffer_add(&file, &(struct entry_header){key, digest_bytes(cubin)}, sizeof(struct entry_header));
  buffer_add_view(&file, cubin);
  struct error *error = file.failed ? error_no_memory() : file_replace(path, buffer_view(&file));
  buffer_free(&file);
  return error ? error : prune_now_and_then(cache, cubin.size);
}

static int lock_open(const struct cache *cache, struct digest key) {
  char path[PATH_MAX];
  return path_of(cache, key, ".lock", path) ? open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600) : -1;
}

static void lock_close(const struct cache *cache, struct digest key, int lock) {
  char path[PATH_MAX];
  if (path_of(cache, key, ".lock", path))
    unlink(path);
  flock(lock, LOCK_UN); /* a child forked meanwhile would keep it past the close */
  close(lock);
}

int cache_lock(const struct cache *cache, struct digest key) {
  int lock = lock_open(cache, key);
  if (lock < 0)
    return lock;
  for (int waited = 0; flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; waited += LOCK_POLL_MILLISECONDS) {
    if (waited >= 1000 * (locks_held ? LOCK_PATIENCE_SECONDS_WITHIN_PROCESS : LOCK_PATIENCE_SECONDS))
      break;
    nanosleep(&(struct timespec){.tv_nsec = LOCK_POLL_MILLISECONDS * 1000000L}, NULL);
  }
  locks_held++;
  return lock;
}

void cache_unlock(const struct cache *cache, struct digest key, int lock) {
  if (lock < 0)
    return;
  lock_close(cache, key, lock);
  locks_held--;
}

static bool has_entry(const struct cache *cache, struct digest key) {
  char path[PATH_MAX];
  return path_of(cache, key, ".image", path) && access(path, F_OK) == 0;
}

struct error *cache_supply(const struct cache *cache, struct digest key,
                           struct error *(*make)(void *context, struct buffer *code), void *context) {
  int lock = has_entry(cache, key) ? -1 : lock_open(cache, key);
  if (lock < 0)
    return NULL;
  if (flock(lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(lock);
    return NULL;
  }
  struct buffer code = {0};
  struct error *error = NULL;
  if (!has_entry(cache, key) && !(error = make(context, &code)))
    error = cache_write(cache, key, buffer_view(&code));
  lock_close(cache, key, lock);
  buffer_free(&code);
  return error;
}

static void go_on_without_cache(struct error *error) {
  static atomic_flag told = ATOMIC_FLAG_INIT;
  if (error && !atomic_flag_test_and_set(&told))
    warning_print("linked device code is not being cached: %s", error->message);
  error_free(error);
}

struct error *cache_fetch(struct digest key, struct error *(*make)(void *context, struct buffer *code), void *context,
                          struct buffer *code) {
  struct cache cache;
  struct error *trouble = cache_open(&cache), *error = NULL;
  if (trouble) {
    error = make(context, code);
  } else if (!cache_read(&cache, key, code)) {
    int lock = cache_lock(&cache, key);
    if (!cache_read(&cache, key, code) && !(error = make(context, code)))
      trouble = cache_write(&cache, key, buffer_view(code));
    cache_unlock(&cache, key, lock);
  }
  go_on_without_cache(trouble);
  cache_close(&cache);
  return error_first(error, buffer_check(code));
}

struct listed {
  char name[KEY_DIGITS + sizeof ".image"];
  uint64_t size;
  struct timespec used;
};

struct listing {
  VECTOR(struct listed) entries;
};

static int compare_use(const void *left, const void *right) {
  const struct timespec *a = &((const struct listed *)left)->used, *b = &((const struct listed *)right)->used;
  return a->tv_sec != b->tv_sec ? (a->tv_sec > b->tv_sec) - (a->tv_sec < b->tv_sec)
                                : (a->tv_nsec > b->tv_nsec) - (a->tv_nsec < b->tv_nsec);
}

/* The folder may hold other files, which are left alone. */
static struct error *list_entries(DIR *folder, struct listing *listing) {
  for (struct dirent *file; (file = readdir(folder));) {
    const char *name = file->d_name, *suffix = name + strspn(name, "0123456789abcdef");
    struct stat status;
    if (suffix - name != KEY_DIGITS || fstatat(dirfd(folder), name, &status, AT_SYMLINK_NOFOLLOW))
      continue;
    if (strcmp(suffix, ".image") == 0) {
      struct listed entry = {.size = (uint64_t)status.st_size, .used = status.st_mtim};
      memcpy(entry.name, name, sizeof entry.name);
      TRY(VECTOR_PUSH(&listing->entries, entry));
    } else if ((strcmp(suffix, ".lock") == 0 || view_starts_with(view_of_string(suffix), ".image.")) &&
               time(NULL) - status.st_mtime > LEFTOVER_SECONDS) {
      unlinkat(dirfd(folder), name, 0);
    }
  }
  return NULL;
}

struct error *cache_prune(const struct cache *cache, uint64_t size, struct cache_usage *left) {
  DIR *folder = opendir(cache->folder.data);
  if (!folder)
    return error_from_errno("cannot read %s", cache->folder.data);
  struct listing listing = {0};
  struct error *error = list_entries(folder, &listing);
  *left = (struct cache_usage){listing.entries.count, 0};
  VECTOR_EACH (struct listed, entry, &listing.entries)
    left->size += entry->size;
  if (left->size > size)
    qsort(listing.entries.items, listing.entries.count, sizeof(struct listed), compare_use);
  VECTOR_EACH (struct listed, entry, &listing.entries) {
    if (left->size > size && (unlinkat(dirfd(folder), entry->name, 0) == 0 || errno == ENOENT)) {
      left->size -= entry->size;
      left->entries--;
    }
  }
  VECTOR_FREE(&listing.entries);
  closedir(folder);
  return error;
}
