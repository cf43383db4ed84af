// A routine may update a section that its caller reduces, and a private section keeps the length that it started with.
// flags: -acc -O2
#pragma acc routine seq
static void count(int *bins, int i) {
  bins[i % 40]++;
}
int main(int argc, char **argv) {
  int storage[40] = {0}, *bins = storage, n = 39 + argc, got[100];
#pragma acc parallel loop reduction(+:bins[0:n])
  for (int i = 0; i < 4000; i++)
    count(bins, i);
#pragma acc parallel loop private(bins[0:n]) firstprivate(n) copyout(got)
  for (int i = 0; i < 100; i++) {
    bins[39] = i;
    n = bins[39];
    got[i] = n;
  }
  for (int i = 0; i < 100; i++)
    if (storage[i % 40] != 100 || got[i] != i)
      return 1;
}
