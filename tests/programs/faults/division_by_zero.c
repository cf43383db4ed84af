// An integer division by zero is a report, and no signal.
// flags: -acc -O2
// reports: divides an integer by zero.*:8\b
int main(void) {
  int a[8] = {1, 1, 1, 0, 1, 1, 1, 1};
#pragma acc parallel loop copy(a)
  for (int i = 0; i < 8; i++)
    a[i] = 100 / a[i];
}
