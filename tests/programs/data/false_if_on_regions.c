// A compute construct with a false `if` evaluates no operand of its data clauses, and still finds its variables.
// flags: -acc -mp=gpu -O2
struct list {
  int first, n;
  double *a, **rows;
  struct list *next;
};

static int length(const struct list *p) {
  return p->n;
}

__attribute__((noipa)) static void add(struct list *p, double *q, int n, int parts) {
#pragma acc parallel loop if (p && p->n > 0) copy(p->a[0 : p->n], q[0 : 4])
  for (int i = 0; i < 4; i++)
    q[i] += p ? p->a[i] : 1;
#pragma acc kernels if (p) copyin(p->next->a[p->first : length(p)]) copy(q[p->first : 4 / parts])
  {
    for (int i = 0; i < n; i++)
      p->next->a[i] += 0;
    for (int i = 0; i < 4; i++)
      q[i] += 1;
  }
#pragma acc serial if (p) copyin(p->rows[0 : 1][0 : p->n > 2 ? p->next->n : 2]) copy(q[p->next->first : 4])
  q[3] += p ? p->rows[0][0] : 1;
#pragma omp target teams distribute parallel for if (p) map(p->a[0 : p->n], q[p->first : p->n])
  for (int i = 0; i < 4; i++)
    q[i] += p ? p->a[i] : 1;
#pragma omp target if (p) map(to : p->next->a[0 : p->next->n]) map(q[0 : 4])
#pragma omp parallel num_threads(2)
#pragma omp single
  q[3] += 1;
#pragma acc parallel if (0) copy(p->a[0 : p->n])
  q[0] += 1;
}

int main(void) {
  double a[] = {1, 1, 1, 1}, q[4] = {0}, *rows[] = {a};
  struct list whole = {0, 4, a, rows, &whole};
  add(0, q, 0, 0);
  if (q[0] != 4 || q[3] != 5)
    return 1;
#pragma acc data copyin(whole)
  add(&whole, q, 0, 1);
  return q[0] == 8 && q[3] == 10 ? 0 : 2;
}
