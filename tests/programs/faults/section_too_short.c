// An access one element past a section is reported.
// flags: -acc -O2
// reports: `a[^`]*` is outside its mapping.*read .*:8\b.*byte 400 of the device copy of `a[^`]*`, which has 400 bytes
int main(void) {
  double all[100] = {0}, b[50], *a = all;
#pragma acc parallel loop copyin(a[0:50]) copyout(b)
  for (int i = 0; i < 50; i++)
    b[i] = a[i + 1];
  return b[0] != 0;
}
