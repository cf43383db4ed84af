// Lanes that a routine's contended atomics have parted meet again before their gang goes on.
// flags: -acc -O2
enum { GANGS = 64, CELLS = 33 };

// It is recursive so that it stays a call.
#pragma acc routine vector
static void flip(long *sign, int *row, int n, int first) {
  if (first > GANGS)
    flip(sign, row, n, first / 2);
#pragma acc loop vector
  for (int i = 0; i < n; i++) {
#pragma acc atomic update
    *sign *= -1;
    row[i] = first + i;
  }
}

static int is_right(long sign, const int *last) {
  for (int gang = 0; gang < GANGS; gang++)
    if (last[gang] != 2 * (gang + CELLS) - 3)
      return 0;
  return sign == 1;
}

int main(void) {
  long sign = 1;
  int narrow[GANGS], wide[GANGS];
#pragma acc parallel loop gang vector_length(32) copy(sign) copyout(narrow)
  for (int gang = 0; gang < GANGS; gang++) {
    int row[CELLS];
    flip(&sign, row, CELLS, gang);
    narrow[gang] = row[CELLS - 1] + row[CELLS - 2];
  }
#pragma acc parallel loop gang vector_length(256) copy(sign) copyout(wide)
  for (int gang = 0; gang < GANGS; gang++) {
    int row[CELLS];
    flip(&sign, row, CELLS, gang);
    wide[gang] = row[CELLS - 1] + row[CELLS - 2];
  }
  return !(is_right(sign, narrow) && is_right(sign, wide));
}
