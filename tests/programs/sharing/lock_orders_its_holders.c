// Plain accesses under a lock of acquiring and releasing atomics do not race.
// flags: -acc -O2
int main(void) {
  int lock[1] = {0}, total[1] = {0};
#pragma acc parallel loop gang vector copy(lock, total)
  for (int i = 0; i < 600; i++) {
    while (__atomic_exchange_n(lock, 1, __ATOMIC_ACQUIRE))
      continue;
    total[0] += i;
    __atomic_store_n(lock, 0, __ATOMIC_RELEASE);
  }
  return total[0] != 599 * 300;
}
