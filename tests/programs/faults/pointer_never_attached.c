// A host address of data that is present names that data.
// flags: -acc -O2
// reports: uses a host address.*read .*:10\b.*the host's copy of `values
int main(void) {
  double values[100] = {0}, sum = 0;
  long hidden = ~(long)values;
#pragma acc data copyin(values)
#pragma acc parallel loop reduction(+:sum)
  for (int i = 0; i < 100; i++)
    sum += ((double *)~hidden)[i];
  return sum != 0;
}
