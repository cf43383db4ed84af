// What is known while code is run on symbols (pointers.cc): what each local variable holds, which pointers have been
// met, and, in the last round, what the code does with each.
#ifndef GPULD_PLUGIN_DEVICE_LEDGER_H
#define GPULD_PLUGIN_DEVICE_LEDGER_H

#include "plugin/device/certainty.h"
#include "plugin/device/values.h"

namespace gpuld {

constexpr unsigned DEEPEST_CALL = 16;

bool may_be_address(tree type);

class Ledger {
protected:
  explicit Ledger(const Certainty &of_kernel) : certainty(of_kernel) {}

  Pointers found;
  std::vector<Local> locals;
  // An iterator is made from a reference to its container's pointer, whose field tells the data's extent.
  std::map<std::pair<int, decltype(Spot().key())>, tree> addressed_members;
  bool has_changed = true, is_noting = false;
  gimple *current = nullptr;
  gimple *outermost = nullptr; // the statement of the kernel's own

  Value behind(int parent, Spot spot, const std::string &name, bool is_member);
  // `place` may be null.
  Value read(const Value &address, tree place, unsigned depth = 0);
  void lose(const Value &address);
  // For a structure, `value` is the address of the one that is copied.
  void write(const Value &address, tree type, const Value &value, const void *writer);
  // Where several pointers meet in one variable, the code may follow any of them.
  void note_choice(const Value &value, const Value &joined);
  // The code may show the pointer's value, and that of any which it leads to.
  void expose(const Value &value);
  // For a structure, `value` is its address.
  void expose(tree operand, const Value &value);
  void follow(const Value &address, int64_t size, bool writes, bool is_certain);
  void note_store(const Value &address, tree type);
  // `size` is that of what the value points to.
  void note_lending(Lending lending, const Value &value, int64_t size, unsigned depth = 0);

private:
  const Certainty &certainty;
  std::map<std::tuple<int, int64_t, int64_t, int64_t>, int> numbers;
  std::set<int> exposed_locals;

  void note_replacement(const Value &address, tree type);
  // What is reached from a vector's end is the data of its start, the pointer before, which has the extent.
  Value start_before(int number);
};

} // namespace gpuld

#endif
