// Calls and `delete` through a second base reach the whole object, and a function's static variable is set once.
// flags: -acc -O2
struct Tag {
  int id = 4;
  virtual ~Tag() = default;
};
struct Law {
  virtual int value(int x) const = 0;
  virtual ~Law() = default;
};
struct Table : Tag, Law {
  int *gone;
  explicit Table(int *flag) : gone(flag) {}
  ~Table() override { *gone = 1; }
  int value(int x) const override {
    static int first = id * 2;
    return first + x;
  }
};
int main() {
  Law *law[1];
  int total = 0, gone[1] = {0};
#pragma acc data create(law) copy(gone)
  {
#pragma acc serial
    law[0] = new Table(gone);
#pragma acc parallel loop reduction(+:total)
    for (int i = 0; i < 100; i++)
      total += law[0]->value(i);
#pragma acc serial
    delete law[0];
  }
  return total != 5750 || !gone[0];
}
