#include "base/threads.h"

#include "base/settings.h"

#include <sched.h>
#include <signal.h>
#include <unistd.h>

#define STACK_SIZE (8 << 20)

unsigned cores_allowed(unsigned most) {
  static const char *const rank_counts[] = {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "SLURM_NTASKS_PER_NODE"};
  cpu_set_t affinity;
  if (sched_getaffinity(0, sizeof affinity, &affinity))
    return 1;
  uint64_t cores = (uint64_t)CPU_COUNT(&affinity), online = (uint64_t)sysconf(_SC_NPROCESSORS_ONLN), ranks;
  struct setting setting;
  for (size_t i = 0; i < COUNT_OF(rank_counts); i++)
    if (setting_find(rank_counts[i], &setting) && view_to_number(setting.value, &ranks) && ranks &&
        online / ranks < cores)
      cores = online / ranks;
  return cores > most ? most : cores ? (unsigned)cores : 1;
}

bool helper_start(pthread_t *thread, void *(*run)(void *), void *argument) {
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes))
    return false;
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  bool started =
      !pthread_attr_setstacksize(&attributes, STACK_SIZE) && !pthread_create(thread, &attributes, run, argument);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  pthread_attr_destroy(&attributes);
  return started;
}
