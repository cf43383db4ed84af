// A `restrict` among the words of the type qualifies the pointer, so `kernels` finds the loop parallel.
// flags: -acc -O2 -Werror
static void brighten(int n, const unsigned restrict char *in, restrict int *out) {
#pragma acc kernels copyin(in[0 : n]) copyout(out[0 : n])
  for (int i = 0; i < n; i++)
    out[i] = in[i] + 1;
}

int main(void) {
  unsigned char in[3] = {1, 2, 255};
  int out[3];
  brighten(3, in, out);
  return out[0] != 2 || out[2] != 256;
}
