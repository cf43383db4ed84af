// An `auto` loop that stays serial runs once, though a loop inside it, or beside it, could take the gangs.
// flags: -acc -O2 -w
enum { ROWS = 6, N = 3000 };

int main(void) {
  static int a[ROWS][N], visits[ROWS], other[N];
#pragma acc parallel copy(a, visits, other)
  {
#pragma acc loop auto
    for (int row = 1; row < ROWS; row++) {
#pragma acc loop
      for (int i = 0; i < N; i++)
        a[row][i] = a[row - 1][N - 1 - i] + 1;
      visits[row] += visits[row - 1] + 1;
    }
#pragma acc loop
    for (int i = 0; i < N; i++)
      other[i] += i;
  }
  return a[ROWS - 1][0] != ROWS - 1 || visits[ROWS - 1] != ROWS - 1 || other[N - 1] != N - 1;
}
