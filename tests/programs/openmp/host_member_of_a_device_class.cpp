// A class under `declare target` may have a member that starts a region, as long as only the host calls it.
// flags: -mp=gpu -O2
#pragma omp declare target
struct Cell {
  int value = 4;
  int twice() const { return 2 * value; }
  static Cell *on_device() {
    Cell *made;
#pragma omp target map(from : made)
    made = new Cell;
    return made;
  }
};
#pragma omp end declare target

int main() {
  Cell *cell = Cell::on_device();
  int result = 0;
#pragma omp target map(result) is_device_ptr(cell)
  {
    result = cell->twice();
    delete cell;
  }
  return result != 8;
}
