// A function that `teams loop` calls runs the whole of its own `loop bind(parallel)`.
// flags: -mp=gpu -O2
enum { WIDTH = 32, N = 8 * WIDTH };

#pragma omp declare target
static void add_pairs(double *row, int rounds) {
  for (int round = 0; round < rounds; round++) {
#pragma omp loop bind(parallel)
    for (int i = 0; i < WIDTH; i++) {
#pragma omp atomic update
      row[i / 2] += 1;
    }
  }
}
#pragma omp end declare target

int main(void) {
  double cells[N] = {0};
#pragma omp target teams loop map(cells)
  for (int first = 0; first < N; first += WIDTH)
    add_pairs(cells + first, 1 + first / WIDTH);
  for (int i = 0; i < N; i++)
    if ((int)cells[i] != (i % WIDTH < WIDTH / 2 ? 2 + 2 * (i / WIDTH) : 0))
      return 1;
  return 0;
}
