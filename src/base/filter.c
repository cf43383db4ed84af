#include "base/filter.h"

#include <errno.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STREAM_COUNT = 3 };

static int spawn(const char *const *words, const int streams[STREAM_COUNT], pid_t *child) {
  posix_spawn_file_actions_t actions;
  int code = posix_spawn_file_actions_init(&actions);
  for (int i = 0; !code && i < STREAM_COUNT; i++)
    code = posix_spawn_file_actions_adddup2(&actions, streams[i], i);
  if (!code)
    code = posix_spawnp(child, words[0], &actions, NULL, (char **)words, environ);
  posix_spawn_file_actions_destroy(&actions);
  return code;
}

static void read_stream(int stream, struct buffer *bytes) {
  off_t size = lseek(stream, 0, SEEK_END);
  char *start = size > 0 ? buffer_extend(bytes, (size_t)size) : NULL;
  if (start && pread(stream, start, (size_t)size, 0) != size)
    bytes->failed = true;
}

static int run(const char *const *words, struct view input, const int streams[STREAM_COUNT], struct filtered *result) {
  ssize_t written = pwrite(streams[STDIN_FILENO], input.data, input.size, 0);
  if (written != (ssize_t)input.size)
    return written < 0 ? errno : ENOSPC;
  pid_t child = 0;
  int code = spawn(words, streams, &child);
  if (code)
    return code;
  while (waitpid(child, &result->status, 0) < 0 && errno == EINTR)
    continue;
  read_stream(streams[STDOUT_FILENO], result->output);
  read_stream(streams[STDERR_FILENO], result->complaints);
  return 0;
}

int filter_run(const char *const *words, struct view input, struct filtered *result) {
  int streams[STREAM_COUNT], count = 0;
  result->status = 0;
  while (count < STREAM_COUNT && (streams[count] = memfd_create("gpuld", MFD_CLOEXEC)) >= 0)
    count++;
  int code = count < STREAM_COUNT ? errno : run(words, input, streams, result);
  while (count)
    close(streams[--count]);
  return code;
}
