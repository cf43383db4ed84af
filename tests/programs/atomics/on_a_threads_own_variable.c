// An atomic update may reach a variable in the thread's own stack, where a GPU has no atomic instruction.
// flags: -acc -O2
#pragma acc routine seq
static void grow(float *total, int *count) {
#pragma acc atomic
  *total += 3;
#pragma acc atomic
  *total *= 2;
#pragma acc atomic
  ++*count;
}
int main(void) {
  float got[100];
#pragma acc parallel loop copyout(got)
  for (int i = 0; i < 100; i++) {
    float total = i;
    int count = 1;
    grow(&total, &count);
    got[i] = total + count;
  }
  for (int i = 0; i < 100; i++)
    if (got[i] != 2 * i + 8)
      return 1;
}
