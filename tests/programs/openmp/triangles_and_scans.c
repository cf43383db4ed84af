// A collapsed nest may be a triangle, and a loop may scan or keep the last value that was assigned.
// flags: -mp=gpu -O2
int main(void) {
  int pairs = 0, last = -1, total = 0, prefix[500];
#pragma omp target teams distribute parallel for collapse(2) reduction(+ : pairs)
  for (int i = 0; i < 40; i++)
    for (int j = i; j < 40; j++)
      pairs += j >= i;
#pragma omp target parallel for lastprivate(conditional : last) map(last)
  for (int i = 0; i < 500; i++)
    if (i % 200 == 7)
      last = i;
#pragma omp target map(total, prefix)
#pragma omp parallel for reduction(inscan, + : total)
  for (int i = 0; i < 500; i++) {
    total += 2;
#pragma omp scan inclusive(total)
    prefix[i] = total;
  }
  return pairs != 820 || last != 407 || total != 1000 || prefix[299] != 600;
}
