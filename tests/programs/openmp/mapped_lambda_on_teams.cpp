// A clause may map a lambda that teams call, though GCC maps it too.
// flags: -mp=gpu -O2
template <class Body> void on_threads(int count, Body body) {
#pragma omp parallel for
  for (int i = 0; i < count; i++)
    body(i);
}

template <class Body> void on_teams(int count, Body body) {
#pragma omp target teams distribute map(to : body)
  for (int i = 0; i < count; i++)
    body(i);
}

int main() {
  int cells[400] = {}, *start = cells;
#pragma omp target data map(from : start[0 : 400])
  on_teams(10, [=](int row) { on_threads(40, [&](int column) { start[row * 40 + column] = row + column; }); });
  return cells[399] != 48 || cells[41] != 2;
}
