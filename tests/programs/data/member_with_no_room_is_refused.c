// A region cannot use a member if another was mapped through a plain pointer, which left no room for it.
// flags: -acc
// refused with: `state.factor` is not present on the device beside the rest of its structure
int main(void) {
  struct {
    double values[8], factor;
  } state = {{0}, 2};
  double *values = state.values;
#pragma acc enter data copyin(values[0 : 8])
#pragma acc parallel loop
  for (int i = 0; i < 8; i++)
    state.values[i] = state.factor;
#pragma acc exit data copyout(values[0 : 8])
  return values[0] != 2;
}
