// An absent member is named even if the loop's limit is read through the same bare pointer.
// flags: -mp=gpu -O2
// refused with: `s.a` is not present on the device
struct state {
  int n;
  double *a;
};

__attribute__((noipa)) static void step(struct state *s) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < s->n; i++)
    s->a[i] += 1;
}

int main(void) {
  static double a[8];
  struct state state = {8, a};
#pragma omp target enter data map(to : state)
  step(&state);
}
