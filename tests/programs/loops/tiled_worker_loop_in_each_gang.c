// A tiled loop that names only `worker` runs whole in every gang.
// flags: -acc -O2
enum { GANGS = 4, SIDE = 40 };

int main(void) {
  int totals[GANGS];
#pragma acc parallel num_gangs(GANGS) copyout(totals)
  {
    int total = 0;
#pragma acc loop worker tile(8, 8) reduction(+ : total)
    for (int i = 0; i < SIDE; i++)
      for (int j = 0; j < SIDE; j++)
        total++;
#pragma acc loop gang
    for (int gang = 0; gang < GANGS; gang++)
      totals[gang] = total;
  }
  for (int gang = 0; gang < GANGS; gang++)
    if (totals[gang] != SIDE * SIDE)
      return 1;
  return 0;
}
