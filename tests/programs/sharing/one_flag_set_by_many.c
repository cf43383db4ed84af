// Iterations may all write one value to a flag, and neighbours may write neighbouring bytes.
// flags: -acc -O2
int main(void) {
  int found[1] = {0};
  char marks[3000];
#pragma acc parallel loop gang vector copy(found) copyout(marks)
  for (int i = 0; i < 3000; i++) {
    marks[i] = i % 7;
    if (i % 3 == 0)
      found[0] = 1;
  }
  return found[0] != 1 || marks[2999] != 2999 % 7;
}
