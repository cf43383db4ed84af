// A member alone brings the rest of each structure on the way to it, however it was mapped.
// flags: -acc -mp=gpu -O0
struct field {
  int n;
  double *v, fixed[8];
};
struct model {
  int steps;
  struct field *out;
};

static void named_in_clauses(struct model *m, struct model s) {
#pragma acc parallel loop copy(m->out->v[0:8])
  for (int i = 0; i < 8; i++)
    m->out->v[i] += m->out->n + m->steps;
#pragma acc data copy(m->out->fixed[0:8])
#pragma acc parallel loop
  for (int i = 0; i < 8; i++)
    m->out->fixed[i] += m->out->n;
#pragma omp target teams loop map(m->out->v[0:8])
  for (int i = 0; i < 8; i++)
    m->out->v[i] += m->out->n;
#pragma omp target teams loop map(s.out->v[0:8])
  for (int i = 0; i < 8; i++)
    s.out->v[i] += s.out->n + s.steps;
}

static void entered(struct model *m, struct field *p) {
#pragma acc enter data copyin(p->v[0:8])
#pragma acc parallel loop
  for (int i = 0; i < 8; i++)
    p->v[i] += p->n;
#pragma acc parallel loop
  for (int i = 0; i < 8; i++)
    m->out->v[i] += m->out->n;
#pragma acc exit data copyout(p->v[0:8])
#pragma acc enter data copyin(p->fixed[0:8])
#pragma acc parallel loop
  for (int i = 0; i < 8; i++)
    p->fixed[i] += p->n;
#pragma acc exit data copyout(p->fixed[0:8])
}

int main(void) {
  double values[8] = {0};
  struct field out = {8, values, {0}};
  struct model m = {2, &out};
  named_in_clauses(&m, m);
  if (values[7] != 28 || out.fixed[7] != 8)
    return 2;
  entered(&m, &out);
  return values[7] != 44 || out.fixed[7] != 16 || out.v != values || m.out != &out ? 3 : 0;
}
