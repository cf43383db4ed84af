// Atomic updates do not protect against a plain store.
// flags: -acc -O2
// reports: two threads race(?=.*atomic .*:(9|10)\b)(?=.*written .*:12\b)
int main(void) {
  int total[1] = {0};
#pragma acc parallel loop gang vector copy(total)
  for (int i = 0; i < 1000; i++) {
    if (i != 500) {
#pragma acc atomic update
      total[0] += 1;
    } else {
      total[0] = -1;
    }
  }
}
