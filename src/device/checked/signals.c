#include "device/checked/signals.h"

#include "device/checked/reports.h"

#include <signal.h>

static const struct {
  int number;
  const char *what;
} faults[] = {
    {SIGFPE, "device code divides an integer by zero, or the most negative one by -1"},
    {SIGILL, "device code traps, or reaches a place that the compiler was told it never would"},
    {SIGSEGV, "device code uses an address that leads nowhere"},
    {SIGBUS, "device code uses an address that leads nowhere"},
};

static struct sigaction earlier[COUNT_OF(faults)];

static void pass_on(const struct sigaction *action, int number, siginfo_t *details, void *context) {
  if (action->sa_handler == SIG_DFL || action->sa_handler == SIG_IGN) {
    sigaction(number, action, NULL);
    raise(number);
  } else if (action->sa_flags & SA_SIGINFO) {
    action->sa_sigaction(number, details, context);
  } else {
    action->sa_handler(number);
  }
}

/* It runs on the stack of the faulting fiber, which is then abandoned. SA_NODEFER leaves no mask to restore. */
static void handle(int number, siginfo_t *details, void *context) {
  size_t index = 0;
  while (faults[index].number != number)
    index++;
  const struct thread *thread = running();
  if (details->si_code > 0 && thread && fiber_holds(&thread->fiber, (uintptr_t)__builtin_frame_address(0)))
    threads_fail(report_signal(faults[index].what));
  pass_on(&earlier[index], number, details, context);
}

void signals_catch(void) {
  for (size_t i = 0; i < COUNT_OF(faults); i++)
    sigaction(faults[i].number, &(struct sigaction){.sa_sigaction = handle, .sa_flags = SA_SIGINFO | SA_NODEFER},
              &earlier[i]);
}

void signals_release(void) {
  for (size_t i = 0; i < COUNT_OF(faults); i++)
    sigaction(faults[i].number, &earlier[i], NULL);
}
