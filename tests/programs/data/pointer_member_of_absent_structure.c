// A pointer to present data is attached, also if it is all that a region uses of a structure in no clause.
// flags: -acc -O2
struct field {
  int n;
  double *v;
};

static void fill(struct field *p, int first) {
#pragma acc parallel loop
  for (int i = 0; i < 8; i++)
    p->v[i] = 3;
#pragma acc parallel loop collapse(2)
  for (int k = first; k < 2; k++)
    for (int i = 0; i < 8; i++)
      p[k].v[i] += 4;
}

int main(void) {
  static double a[8], b[8];
  struct field fields[2] = {{8, a}, {8, b}};
#pragma acc data copy(a, b)
  fill(fields, 1);
  return a[7] != 3 || b[7] != 4 || fields[0].v != a || fields[1].v != b;
}
