// A routine directive may stand before a member function inside its class, or class template.
// flags: -acc -O2
template <class T> struct Gain {
  T k;
#pragma acc routine seq
  T times(T x) const {
    return k * x;
  }
};
struct Offset {
  int d;
#pragma acc routine seq
  int plus(int x) const;
};
int Offset::plus(int x) const {
  return x + d;
}
int main() {
  Gain<int> g{3};
  Offset o{1};
  int r[8];
#pragma acc parallel loop copyin(g, o) copyout(r)
  for (int i = 0; i < 8; i++)
    r[i] = o.plus(g.times(i));
  return r[7] != 22;
}
