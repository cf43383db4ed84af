// A function pointer that the host has set cannot be called on the device.
// flags: -acc -O2
// reports: a call goes through a pointer that holds a host address.*:14\b
#pragma acc routine seq
int next(int i) {
  return i + 1;
}
int (*volatile chosen)(int) = next;
int main(void) {
  int (*function)(int) = chosen, b[8];
  unsigned long address = (unsigned long)function;
#pragma acc parallel loop copyout(b)
  for (int i = 0; i < 8; i++)
    b[i] = ((int (*)(int))address)(i);
}
