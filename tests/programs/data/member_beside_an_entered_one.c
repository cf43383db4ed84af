// A region that reaches a structure through a pointer gets the members that it uses beside those that are present.
// flags: -acc -mp=gpu
struct state {
  int n;
  double factor, total;
  struct {
    int low, high;
  } range;
  double values[8];
};

static int width(const struct state *s) {
  return s->range.high - s->range.low;
}

int main(void) {
  struct state state = {8, 2, 0, {1, 4}, {0}}, *s = &state;
  double out[8];
#pragma acc enter data copyin(s->n, s->values[0 : 8])
#pragma acc parallel loop present(s)
  for (int i = 0; i < 8; i++)
    out[i] = s->factor * s->n + width(s);
  if (out[3] != 19)
    return 1;
  s->factor = 3;
#pragma omp target
  s->total = s->factor * s->n;
  if (s->total != 24)
    return 2;
  struct {
    struct state *inner;
  } outer = {s};
#pragma acc serial copyin(outer)
  outer.inner->total = outer.inner->factor;
  if (s->total != 3)
    return 3;
  s->n = 0;
#pragma acc serial present(s)
  s->total = s->n;
#pragma acc exit data delete (s->n, s->values[0 : 8])
  return s->total != 8;
}
