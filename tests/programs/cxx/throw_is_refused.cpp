// A `throw` that device code reaches is refused in the source's words.
// flags: -acc -O2
// refused with: device code cannot use 'throw'
static int checked(int x) {
  if (x < 0)
    throw x;
  return x;
}
int main(int count, char **) {
  int a[4];
#pragma acc parallel loop copyout(a)
  for (int i = 0; i < 4; i++)
    a[i] = checked(i - count);
  return a[3];
}
