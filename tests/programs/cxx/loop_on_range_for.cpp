// A loop directive may stand before a range-based for (OpenACC 3.1).
// flags: -acc -O2
int main() {
  int a[16] = {};
#pragma acc parallel loop copy(a)
  for (int &x : a)
    x += 2;
  return a[15] != 2;
}
