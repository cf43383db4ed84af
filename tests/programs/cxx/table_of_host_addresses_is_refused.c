// A constant table that holds the address of a host variable is refused at the line that reads it.
// flags: -acc -O2
// refused with: 'left' is a variable of the host
double left, right;
static double *const sides[] = {&left, &right};
#pragma acc routine seq
static double side(int i) {
  return *sides[i & 1];
}
int main(void) {
  double total = 0;
#pragma acc parallel loop reduction(+:total)
  for (int i = 0; i < 8; i++)
    total += side(i);
  return total != 0;
}
