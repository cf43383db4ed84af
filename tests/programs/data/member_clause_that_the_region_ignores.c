// A region may name data by way of structures that it does not use, and that are absent.
// flags: -acc
struct vector {
  double *v;
};

struct model {
  struct vector *out;
};

int main(void) {
  double data[8], *same = data;
  struct vector vector = {data};
  struct model model = {&vector}, *m = &model;
#pragma acc parallel loop copyout(m->out->v[0 : 8])
  for (int i = 0; i < 8; i++)
    same[i] = 3;
  return m->out->v[7] != 3;
}
