#include "tool/process.h"

#include "base/file.h"
#include "tool/response_file.h"
#include "tool/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

/* GCC hands its options on in one environment variable, which Linux limits to 128 KiB. */
enum { COMMAND_SIZE_LIMIT = 64 * 1024 };

static volatile sig_atomic_t received_signal, running_tool;
static bool showing_commands;

static void pass_signal_on(int number) {
  received_signal = number;
  if (running_tool)
    kill(running_tool, number);
}

void process_prepare(bool show_commands) {
  static const int numbers[] = {SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM};
  showing_commands = show_commands;
  signal(SIGCHLD, SIG_DFL);
  for (size_t i = 0; i < COUNT_OF(numbers); i++)
    if (signal(numbers[i], pass_signal_on) == SIG_IGN)
      signal(numbers[i], SIG_IGN);
}

void process_obey_signal(void) {
  if (!received_signal)
    return;
  signal(received_signal, SIG_DFL);
  raise(received_signal);
}

struct error *process_explained_failure(void) {
  return error_new(ERROR_OTHER, "%s", "");
}

bool process_was_interrupted(void) {
  return received_signal;
}

bool process_error_is_explained(const struct error *error) {
  return error->message[0] == 0;
}

static struct error *start(const struct words *command, const char *const *logs, pid_t *tool) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (logs) {
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, logs[0], O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, logs[1], O_WRONLY | O_CREAT | O_TRUNC, 0600);
  }
  int failure = posix_spawnp(tool, command->items[0], &actions, NULL, (char *const *)command->items, environ);
  posix_spawn_file_actions_destroy(&actions);
  errno = failure;
  return failure ? error_from_errno("cannot run %s", command->items[0]) : NULL;
}

static struct error *finish(const char *name, pid_t tool) {
  int status;
  running_tool = tool;
  if (received_signal)
    kill(tool, received_signal);
  pid_t waited = TEMP_FAILURE_RETRY(waitpid(tool, &status, 0));
  running_tool = 0;
  if (waited < 0)
    return error_from_errno("cannot wait for %s", name);
  if (WIFSIGNALED(status) && !received_signal)
    return error_new(ERROR_OTHER, "%s was ended by a signal: %s", name, strsignal(WTERMSIG(status)));
  return status || received_signal ? process_explained_failure() : NULL;
}

static struct error *run(const struct words *command, const char *const *logs) {
  if (received_signal)
    return process_explained_failure();
  struct words quoted = {0}, shortened = {0};
  for (size_t i = 1; i < command->count; i++)
    POOL_PUSH(&quoted, response_file_quote(command->items[i]));
  const char *arguments = words_join(&quoted, " "), *path;
  if (showing_commands)
    warning_print("%s %s", response_file_quote(command->items[0]), arguments);
  if (strlen(arguments) > COMMAND_SIZE_LIMIT) {
    TRY(scratch_write("arguments", view_of_string(arguments), &path));
    WORDS_ADD(&shortened, command->items[0], text_format("@%s", path));
    command = &shortened;
  }
  pid_t tool;
  fflush(stdout);
  TRY(start(command, logs, &tool));
  return finish(command->items[0], tool);
}

struct error *process_run(const struct words *command) {
  return run(command, NULL);
}

static struct error *read_log(const char *path, struct view *text) {
  struct buffer contents = {0};
  struct error *error = file_read(path, &contents);
  *text = pool_keep(&contents);
  return error;
}

struct error *process_capture(const struct words *command, struct printed *printed) {
  const char *logs[] = {scratch_path("output"), scratch_path("errors")};
  struct error *error = run(command, logs);
  error = error_first(error, read_log(logs[0], &printed->output));
  return error_first(error, read_log(logs[1], &printed->errors));
}

void process_show(const struct printed *printed) {
  fwrite(printed->output.data, 1, printed->output.size, stdout);
  fwrite(printed->errors.data, 1, printed->errors.size, stderr);
}
