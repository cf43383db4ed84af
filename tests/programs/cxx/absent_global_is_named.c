// A function that uses a global which is not present at the time stops the program, and names it.
// flags: -acc -O2
// refused with: 'table', which is not present
static int table[4] = {1, 2, 3, 4};
static int look_up(int i) {
  return table[i];
}
int main(void) {
  int r[4];
#pragma acc enter data copyin(table)
#pragma acc exit data delete(table)
#pragma acc parallel loop copyout(r)
  for (int i = 0; i < 4; i++)
    r[i] = look_up(i);
  return 0;
}
