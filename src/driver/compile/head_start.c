#include "driver/compile/head_start.h"

#include "base/file.h"
#include "driver/compile/clang.h"
#include "tool/scratch.h"

#include <errno.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static bool run_at_gate(const struct head_start *start, const struct options *options, const char *text) {
  char opened;
  struct view ptx;
  close(start->gate[1]);
  return read(start->gate[0], &opened, 1) == 1 && opened && !scratch_create() && !clang_compile(options, text, &ptx) &&
         !file_write(start->ptx, ptx);
}

/* A wrapper around GCC may give the descriptor's number to another file, so the plugin is told the pipe's too. */
void head_start_begin(struct head_start *start, const struct options *options, const char *text,
                      struct words *command) {
  struct stat gate;
  if (options->modes & MODE_VERBOSE || pipe(start->gate) != 0)
    return;
  start->ptx = scratch_path("early.ptx");
  fflush(stdout);
  if ((start->runner = fork()) == 0)
    _exit(!run_at_gate(start, options, text));
  if (fstat(start->gate[1], &gate) == 0)
    WORDS_ADD(command, text_format("-fplugin-arg-gpuld-gate=%d,%ju", start->gate[1], (uintmax_t)gate.st_ino));
}

/* The zero byte turns away a runner that the plugin has not let through. */
const char *head_start_end(struct head_start *start, bool is_wanted) {
  int status = 1;
  if (!start->ptx)
    return NULL;
  if (start->runner > 0) {
    if (write(start->gate[1], "", 1) != 1 || !is_wanted)
      kill(start->runner, SIGTERM);
    TEMP_FAILURE_RETRY(waitpid(start->runner, &status, 0));
  }
  close(start->gate[0]);
  close(start->gate[1]);
  return status == 0 ? start->ptx : NULL;
}
