// A host address of data that is present names that data.
// flags: -acc -O2
// reports: uses a host address.*read .*:9\b.*the host's copy of `values
int main(void) {
  double values[100] = {0}, *rows[2] = {values, values}, sum = 0;
#pragma acc data copyin(values, rows)
#pragma acc parallel loop reduction(+:sum)
  for (int i = 0; i < 100; i++)
    sum += (i % 3 ? rows[0] : rows[1])[i];
  return sum != 0;
}
