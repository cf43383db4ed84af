// A class template's data clause may name a member of its dependent base through this.
// flags: -acc -O2
template <class T> struct Store {
  T *v;
  int n;
};
template <class T> struct Field : Store<T> {
  void fill() {
#pragma acc parallel loop copyout(this->v[0:this->n])
    for (int i = 0; i < this->n; i++)
      this->v[i] = i;
  }
};
int main() {
  int a[4];
  Field<int> f;
  f.v = a;
  f.n = 4;
  f.fill();
  return a[3] != 3;
}
