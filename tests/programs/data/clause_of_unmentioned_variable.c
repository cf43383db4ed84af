// A construct's clause moves a variable that only a callee, or only a pointer, reaches.
// flags: -acc -mp=gpu -O2
static int squares[100], totals[100];

static void square(int i) {
  squares[i] = i * i;
}

static void add(int i) {
  totals[i] += i;
}

int main(void) {
  int mirrored[100] = {0}, *alias = mirrored;
#pragma acc parallel loop copyout(squares) copy(mirrored)
  for (int i = 0; i < 100; i++) {
    square(i);
    alias[i * 3 % 100] = i;
  }
#pragma omp target teams num_teams(1) map(totals)
#pragma omp parallel for
  for (int i = 0; i < 100; i++)
    add(i);
  return squares[9] != 81 || mirrored[21] != 7 || totals[5] != 5;
}
