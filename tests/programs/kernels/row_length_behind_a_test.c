// The choice between one launch and many does not divide where the loop would not.
// flags: -acc -O0
int main(int count, char **arguments) {
  int a[20][40] = {{1}}, parts = count - 1, width = 39 + count;
#pragma acc kernels
  for (int i = 1; i < 20; i++) {
    a[i][0] = a[i - 1][0] + 1;
    if (parts)
      for (int j = 1; j < width / parts; j++)
        a[i][j] = a[i - 1][j];
  }
  return a[19][0] != 20;
}
