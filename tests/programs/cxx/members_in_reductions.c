// A reduction may name a member of a structure: the host's, one that is present, or one of each gang.
// flags: -acc -O2
struct row {
  int sum, count;
};
int main(void) {
  struct row all = {5, 0}, *p = &all, rows[8] = {0};
#pragma acc data copy(all)
#pragma acc parallel loop reduction(+:p->sum, all.count)
  for (int i = 0; i < 100; i++) {
    p->sum += i;
    all.count++;
  }
#pragma acc parallel loop gang
  for (int i = 0; i < 8; i++) {
#pragma acc loop vector reduction(+:rows[i].sum)
    for (int j = 0; j < 100; j++)
      rows[i].sum += i;
  }
  return all.sum != 4955 || all.count != 100 || rows[7].sum != 700;
}
