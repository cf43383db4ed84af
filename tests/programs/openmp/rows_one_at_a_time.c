// A clause for `a[i][0:m]` attaches that row's pointer and leaves `a` alone, wherever `a` is.
// flags: -mp=gpu -O2
#include <stdlib.h>
enum { N = 3, M = 5 };
struct matrix {
  int n;
  double **rows, *fixed[N];
};

static double **new_rows(void) {
  double **rows = malloc(N * sizeof *rows);
  for (int i = 0; i < N; i++)
    rows[i] = calloc(M, sizeof **rows);
  return rows;
}

static int is_wrong(double **rows, double value) {
  int wrong = 0;
  for (int i = 0; i < N; i++)
    wrong |= rows[i][0] != 0 || rows[i][M - 1] != value + i;
  return wrong;
}

static struct matrix other;
static double **a;

static int through(struct matrix *p, double **plain) {
#pragma omp target enter data map(to : p[0 : 1])
#pragma omp target enter data map(to : p->rows[0 : N], plain[0 : N])
  for (int i = 0; i < N; i++) {
#pragma omp target enter data map(to : p->rows[i][1 : M - 1], p->fixed[i][0 : M], plain[i][0 : M])
  }
#pragma omp target teams distribute parallel for
  for (int i = 0; i < N; i++)
    p->rows[i][M - 1] = 1 + i, p->fixed[i][M - 1] = 2 + i, plain[i][M - 1] = 3 + i;
  for (int i = 0; i < N; i++) {
#pragma omp target exit data map(from : p->rows[i][1 : M - 1], p->fixed[i][0 : M], plain[i][0 : M])
  }
  if (is_wrong(p->rows, 1) || is_wrong(p->fixed, 2) || is_wrong(plain, 3))
    return 1;
  for (int i = 0; i < N; i++) {
#pragma omp target data map(p->rows[i][0 : M])
#pragma omp target map(plain[i][1 : M - 1])
    p->rows[i][M - 1] += 3, plain[i][M - 1] += 2;
  }
#pragma omp target exit data map(from : p->rows[0 : N], plain[0 : N])
#pragma omp target exit data map(from : p[0 : 1])
  return is_wrong(p->rows, 4) || is_wrong(plain, 5);
}

int main(void) {
  static struct matrix s;
  s.rows = new_rows();
#pragma omp target enter data map(to : s, s.rows[0 : N])
  for (int i = 0; i < N; i++) {
#pragma omp target enter data map(to : s.rows[i][0 : M])
  }
#pragma omp target teams distribute parallel for
  for (int i = 0; i < N; i++)
    s.rows[i][M - 1] = 7 + i;
  for (int i = 0; i < N; i++) {
#pragma omp target exit data map(from : s.rows[i][0 : M])
  }
#pragma omp target exit data map(from : s.rows[0 : N])
  if (is_wrong(s.rows, 7))
    return 2;
  other.rows = new_rows(), a = new_rows();
  for (int i = 0; i < N; i++)
    other.fixed[i] = calloc(M, sizeof(double));
  return through(&other, a);
}
