// A rank that owns no points maps empty sections of a run-time-shaped array, as generated stencil code does.
// flags: -acc -O2
#include <stdlib.h>
struct block {
  void *restrict data;
  int *size;
};
static int step(struct block *restrict ub, struct block *restrict pb, int last) {
  float(*restrict u)[ub->size[1]][ub->size[2]] __attribute__((aligned(64))) =
                                                                 (float(*)[ub->size[1]][ub->size[2]])ub->data;
  float(*restrict p)[pb->size[1]] = (float(*)[pb->size[1]])pb->data;
#pragma acc enter data copyin(u[0:ub->size[0]][0:ub->size[1]][0:ub->size[2]])
#pragma acc enter data copyin(p[0:pb->size[0]][0:pb->size[1]])
#pragma acc parallel loop tile(32, 4) present(u)
  for (int x = 0; x <= 7; x += 1)
    for (int y = 0; y <= 7; y += 1)
      u[1][x][y] = u[0][x][y] + 1;
#pragma acc parallel loop collapse(1) present(p, u)
  for (int k = 0; k <= last; k += 1) {
#pragma acc atomic update
    u[1][0][0] += p[k][0];
  }
#pragma acc exit data copyout(u[0:ub->size[0]][0:ub->size[1]][0:ub->size[2]])
#pragma acc exit data delete(p[0:pb->size[0]][0:pb->size[1]]) if (1)
  return u[1][0][0];
}
int main(void) {
  float points[2][2] = {{2, 0}, {3, 0}};
  struct block u = {calloc(128, 4), (int[]){2, 8, 8}}, p = {points, (int[]){2, 2}};
  if (step(&u, &p, 1) != 6)
    return 1;
  p.size[0] = 0;
  if (step(&u, &p, -1) != 1)
    return 2;
  p.data = 0;
  return step(&u, &p, -1) != 1;
}
