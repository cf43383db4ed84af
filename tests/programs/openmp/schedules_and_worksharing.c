// Each iteration, section and `single` runs once under every schedule, however far apart `nowait` lets threads get.
// flags: -mp=gpu -O2
#include <omp.h>

enum { TEAMS = 3, N = 333 };

int main(void) {
  int runs[TEAMS][5][N] = {0}, order[TEAMS][N], chain[TEAMS][N], wrong = 0;
#pragma omp target teams num_teams(TEAMS) thread_limit(70) map(runs) map(from : order, chain) reduction(+ : wrong)
  {
    int team = omp_get_team_num(), next = 0, last = 0, once[4] = {0};
    chain[team][0] = 0;
#pragma omp parallel reduction(+ : wrong)
    {
      omp_set_schedule(omp_sched_guided, 3);
#pragma omp for schedule(dynamic) nowait
      for (int i = 0; i < N; i++)
        runs[team][0][i]++;
#pragma omp single nowait
      once[0]++;
#pragma omp for schedule(guided) nowait
      for (int i = N - 1; i >= 0; i--)
        runs[team][1][i]++;
#pragma omp sections nowait
      {
        once[1]++;
#pragma omp section
        once[2]++;
      }
#pragma omp for schedule(runtime) nowait
      for (unsigned long i = 0; i < N; i++)
        runs[team][2][i]++;
#pragma omp for schedule(dynamic, 7) lastprivate(last) nowait
      for (int i = 0; i < N; i++)
        runs[team][3][last = i]++;
#pragma omp for schedule(dynamic, 2) ordered nowait
      for (int i = 0; i < N; i++) {
        runs[team][4][i]++;
#pragma omp ordered
        order[team][next++] = i;
      }
#pragma omp for ordered(1)
      for (int i = 1; i < N; i++) {
#pragma omp ordered depend(sink : i - 1)
        chain[team][i] = chain[team][i - 1] + 1;
#pragma omp ordered depend(source)
      }
      int told[2];
#pragma omp single copyprivate(told)
      told[1] = 5 + once[3]++;
      wrong += told[1] != 5;
    }
    wrong += last != N - 1 || once[0] != 1 || once[1] != 1 || once[2] != 1 || once[3] != 1;
  }
  for (int team = 0; team < TEAMS; team++)
    for (int i = 0; i < N; i++) {
      wrong += order[team][i] != i || chain[team][i] != i;
      for (int loop = 0; loop < 5; loop++)
        wrong += runs[team][loop][i] != 1;
    }
  return wrong != 0;
}
