// A thread cannot use the private variable of another.
// flags: -acc -O2
// reports: another thread's stack.*read .*:17\b
int main(void) {
  unsigned long addresses[2] = {0, 0};
  int b[2];
#pragma acc parallel loop gang num_gangs(2) copy(addresses) copyout(b)
  for (int g = 0; g < 2; g++) {
    int own = g;
    unsigned long mine = (unsigned long)&own, other = 0;
#pragma acc atomic write
    addresses[g] = mine;
    while (!other) {
#pragma acc atomic read
      other = addresses[1 - g];
    }
    b[g] = *(int *)other;
  }
}
