// A construct's clause for `a[i][0:m]` attaches that row's pointer, as `enter data` does.
// flags: -acc -O2
static double first[4], second[4], *both[] = {first, second};
static struct { double **rows; } s = {both};

int main(void) {
  double **a = both;
#pragma acc data copyin(s, s.rows[0 : 2])
  for (int i = 0; i < 2; i++) {
#pragma acc data copy(s.rows[i][0 : 4])
#pragma acc serial
    s.rows[i][3] += 1;
#pragma acc parallel loop copy(a[i][1 : 3])
    for (int j = 1; j < 4; j++)
      a[i][j] += j;
#pragma acc kernels copy(s.rows[i][0 : 4])
    for (int j = 0; j < 4; j++)
      s.rows[i][j] += i;
  }
  double *own = second, *table[] = {first, second};
#pragma acc serial copy(a[1][0 : 4])
  own[1] = 7;
#pragma acc serial copy(table[1][0 : 4])
  table[1][1] += 1;
  return second[1] != 8 || first[3] != 4 || second[3] != 5 || second[0] != 1;
}
