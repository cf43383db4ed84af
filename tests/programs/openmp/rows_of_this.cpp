// A method maps the rows of its member one at a time.
// flags: -mp=gpu -O2
struct Matrix {
  int n = 3, m = 5;
  double **rows = new double *[n];

  Matrix() {
#pragma omp target enter data map(to : this[0 : 1])
#pragma omp target enter data map(to : rows[0 : n])
    for (int i = 0; i < n; i++) {
      rows[i] = new double[m]();
#pragma omp target enter data map(to : rows[i][0 : m])
    }
  }

  int corner() {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < n; i++)
      rows[i][m - 1] += i;
    for (int i = 0; i < n; i++) {
#pragma omp target exit data map(from : this->rows[i][0 : m])
#pragma omp target map(rows[i][0 : m])
      rows[i][m - 1] *= 10;
    }
    return static_cast<int>(rows[n - 1][m - 1]);
  }
};

int main() {
  return Matrix().corner() != 20;
}
