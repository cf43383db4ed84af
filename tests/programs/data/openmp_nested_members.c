// OpenMP maps members behind pointers and in arrays, beside other members, and updates sections of them.
// flags: -mp=gpu -O2
#include <stdlib.h>
struct field {
  int n;
  double *v;
};
struct model {
  int steps;
  struct field in, *out, list[2];
  double fixed[8];
};
int main(void) {
  struct field out = {8, calloc(8, 8)};
  struct model *m = malloc(sizeof *m);
  *m = (struct model){2, {8, calloc(8, 8)}, &out, {{0}, {8, calloc(8, 8)}}, {0}};
#pragma omp target teams distribute parallel for map(m->in.v[0:8], m->out->v[2:6], m->list[1].v[:8], m->fixed[4:4]) map(to: m->steps)
  for (int i = 4; i < 8; i++)
    m->in.v[i] = m->out->v[i] = m->list[1].v[i] = m->fixed[i] = m->steps + m->out->n;
  if (m->in.v[7] + out.v[7] + m->list[1].v[7] + m->fixed[7] != 40)
    return 2;
#pragma omp target enter data map(to: m->in.v[0:8])
#pragma omp target enter data map(to: m[0:1])
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 8; i++)
    m->in.v[i] = i;
#pragma omp target update from(m->in.v[1:2])
  return m->in.v[2] != 2 || m->in.v[3] != 0 ? 3 : 0;
}
