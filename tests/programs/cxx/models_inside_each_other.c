// Host OpenMP and OpenACC nest either way, and each thread has its own clauses' values.
// flags: -acc -mp -O2
#include <omp.h>
int main(void) {
  int rows[4][50] = {0}, k, shared = 0;
  long total = 0;
#pragma acc data copy(rows, shared)
  {
#pragma omp parallel num_threads(4) private(k) reduction(+:total)
    {
      k = omp_get_thread_num();
      int *row = rows[k], sum = 0;
#pragma acc set device_num(0)
#pragma acc data present(row[0:50])
      {
#pragma acc kernels async(k)
        for (int i = 0; i < 50; i++)
          row[i] = k + 1;
#pragma acc wait(k)
#pragma omp barrier
#pragma acc parallel loop reduction(+:sum) num_gangs(k + 1)
        for (int i = 0; i < 50; i++)
          sum += row[i];
#pragma omp single
#pragma acc serial
        shared = 7;
      }
      total += sum;
    }
  }
  return total != 500 || rows[3][49] != 4 || shared != 7;
}
