// A data construct whose `if` is false evaluates no operand, under either model.
// flags: -acc -mp=gpu -O2
struct Extra {
  int n;
  double *v;
  Extra *next;
  int size() const { return n; }
};
static __attribute__((noipa)) int run(Extra *e) {
  int ran = 0;
#pragma acc data copy(e->v[0:e->size()], e->next->v[1:e->n / e->next->n]) if (e)
  ran++;
#pragma omp target data map(e->v[0:e->n]) if (e)
  ran++;
#pragma omp target enter data map(to: e->v[0:e->n]) if (e)
#pragma omp target exit data map(from: e->v[0:e->n]) if (e)
#pragma acc host_data use_device(e->next->v) if (e && !e->n)
  ran += e && !e->next->v;
  return ran;
}
int main() {
  static double x[4], y[4];
  Extra second = {2, y, nullptr}, first = {4, x, &second};
  return run(nullptr) + run(&first) != 4;
}
