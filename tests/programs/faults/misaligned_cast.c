// A wide load from an odd address is reported.
// flags: -acc -O2
// reports: is misaligned.*read .*:9\b.*multiple of 8
int main(int count, char **words) {
  _Alignas(8) char bytes[80] = {0};
  double b[8];
#pragma acc parallel loop copyin(bytes) copyout(b)
  for (int i = 0; i < 8; i++)
    b[i] = *(double *)(bytes + 8 * i + count);
  return b[0] != 0;
}
