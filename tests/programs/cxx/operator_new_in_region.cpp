// Device code may use new and delete for scratch space.
// flags: -acc -O2
int main(int argc, char **) {
  int r[4], m = argc + 2;
#pragma acc parallel loop copyout(r)
  for (int i = 0; i < 4; i++) {
    int *t = new int[m];
    for (int j = 0; j < m; j++)
      t[j] = i + j;
    r[i] = t[(i + 3) % m];
    delete[] t;
  }
  return r[2] != 4;
}
