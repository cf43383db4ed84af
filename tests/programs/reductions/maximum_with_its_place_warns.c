// A running value that is no reduction stays firstprivate, and the compiler says so.
// flags: -acc -O2 -Werror
// refused with: each thread has its own .most., which does not reach the host
int main(void) {
  int a[4] = {1, 7, 3, 2}, most = 0, place = 0;
#pragma acc parallel loop
  for (int i = 0; i < 4; i++)
    if (a[i] > most) {
      most = a[i];
      place = i;
    }
  return most + place;
}
