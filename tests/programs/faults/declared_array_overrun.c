// An index past a declared array is reported.
// flags: -acc -O2
// reports: `table[^`]*` is out of bounds.*:9\b
int table[8];
#pragma acc declare create(table)
int main(int count, char **words) {
#pragma acc parallel loop
  for (int i = 0; i < 8; i++)
    table[i + count] = i;
}
