// A team's threads share its arrays and scalars across barriers, whatever their number, and through several regions.
// flags: -mp=gpu -O2
#include <omp.h>

enum { TEAMS = 700, MOST = 96 };

static int is_right(int wanted) {
  int sums[TEAMS], counts[TEAMS];
#pragma omp target teams num_teams(TEAMS) thread_limit(MOST) map(from : sums, counts)
  {
    int tile[MOST], sum = 5, count;
#pragma omp parallel num_threads(wanted)
    {
      int own = omp_get_thread_num(), all = omp_get_num_threads();
      tile[own] = omp_get_team_num() + own;
      for (int round = 0; round < 2; round++) {
#pragma omp barrier
        int next = tile[(own + 1) % all];
#pragma omp barrier
        tile[own] = next + 1;
      }
      if (own == all - 1)
        count = all;
    }
    sum *= 2;
#pragma omp parallel for
    for (int i = 0; i < count; i++)
#pragma omp atomic
      sum += tile[i] + omp_get_num_teams();
    sums[omp_get_team_num()] = sum;
    counts[omp_get_team_num()] = count;
  }
  for (int team = 0; team < TEAMS; team++) {
    int count = counts[team];
    if (count < 1 || count > wanted || count > MOST ||
        sums[team] != 10 + count * (team + 2 + TEAMS) + count * (count - 1) / 2)
      return 0;
  }
  return 1;
}

int main(void) {
  return !(is_right(1) && is_right(50) && is_right(200));
}
