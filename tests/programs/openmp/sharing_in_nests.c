// A nest of loops keeps OpenMP's rules of sharing, where OpenACC's differ.
// flags: -mp=gpu -O2
enum { N = 1000 };

static int threads_share_a_counter(void) {
  int counter = 0, sum = 0, out[N];
#pragma omp target parallel for map(from : out)
  for (int i = 0; i < N; i++) {
#pragma omp atomic capture
    out[i] = counter++;
  }
  for (int i = 0; i < N; i++)
    sum += out[i];
  return sum == N * (N - 1) / 2;
}

static int index_is_private(void) {
  int k = 7, after = 0, out[N];
#pragma omp target map(after, out)
  {
#pragma omp parallel for
    for (k = 0; k < N; k++)
      out[k] = k;
    after = k + out[3];
  }
  return after == 10;
}

static int firstprivate_is_written_through_a_pointer(void) {
  int scratch[4] = {1, 2, 3, 4}, sum = 0;
#pragma omp target teams distribute parallel for firstprivate(scratch) reduction(+ : sum)
  for (int i = 0; i < N; i++) {
    int *own = scratch;
    own[0] = i;
    sum += own[0] + own[3] - i;
  }
  return sum == 4 * N && scratch[0] == 1;
}

int main(void) {
  return !threads_share_a_counter() + 2 * !index_is_private() + 4 * !firstprivate_is_written_through_a_pointer();
}
