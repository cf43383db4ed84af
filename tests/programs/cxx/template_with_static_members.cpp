// An instance of a template may be mapped though it has static members, and an explicit instantiation defines those.
// flags: -acc -mp=gpu -O2 -g
template <class T> struct Base {
  static constexpr T two = 2;
  static int made;
  static int unused;
  T value;
};
template <class T> int Base<T>::made = 0;
template <class T> int Base<T>::unused = 7;
template <class T> struct Cell : Base<T> {
  void run() {
    Base<T>::made++;
#pragma acc serial copy(this[0:1])
    this->value *= Base<T>::two;
#pragma omp target map(tofrom: this[0:1])
    this->value += Base<T>::two;
  }
};
static int run() {
  Cell<int> cell;
  cell.value = 5;
  cell.run();
  return cell.value;
}
template struct Base<int>;
extern int unused asm("_ZN4BaseIiE6unusedE");
int main() {
  return run() != 12 || Base<int>::made != 1 || unused != 7;
}
