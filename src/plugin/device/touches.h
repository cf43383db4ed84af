// What each statement of device code may do to the variables of its frame, to what its parameters point at, and to all
// other memory. A callee's touches, summed up, are those of its call.
#ifndef GPULD_PLUGIN_DEVICE_TOUCHES_H
#define GPULD_PLUGIN_DEVICE_TOUCHES_H

#include "plugin/device/code.h"

namespace gpuld {

constexpr unsigned READS = 1 << 0, WRITES = 1 << 1;
constexpr unsigned REPLACES = 1 << 2; // all of the variable
constexpr unsigned ATOMIC = 1 << 3;   // or some other effect that must happen only once
constexpr unsigned ESCAPES = 1 << 4;  // its address goes where it cannot be followed
constexpr unsigned RETURNED = 1 << 5; // or becomes a function's result
constexpr unsigned LENT = 1 << 6;     // to a callee
constexpr unsigned UNSEEN = 1 << 7;   // whose body is in another file
constexpr unsigned INDIRECT = 1 << 8; // through a computed pointer

struct Target {
  tree variable = NULL_TREE; // null for all other memory
  bool is_pointee = false;   // of a parameter

  bool is_variable() const { return variable && !is_pointee; }
  bool operator<(const Target &other) const {
    auto key = [](const Target &target) {
      return target.variable ? 2 * DECL_UID(target.variable) + target.is_pointee + 1 : 0;
    };
    return key(*this) < key(other);
  }
};

struct Touch {
  Target target;
  unsigned how;
};

struct Summary {
  std::vector<unsigned> arguments;
  unsigned others = 0;
  bool returns_other = true;
  std::set<alias_set_type> written; // the types that it may store, outside its frame
};

Summary summary_of(const gcall *call);

class Touches {
public:
  explicit Touches(const Code &analysed);
  const std::vector<Touch> &of(const gimple *statement) const { return all[gimple_uid(statement)]; }

private:
  using Targets = std::set<Target>;
  const Code &code;
  std::map<tree, Targets> pointers;
  std::vector<std::vector<Touch>> all;
  std::vector<Touch> *current = nullptr;

  Targets targets_of(tree value) const;
  Targets targets_of_result(gimple *statement) const;
  void follow_pointers();
  void touch_targets(tree pointer, unsigned how);
  void let_escape(const Targets &targets);
  void touch_place(tree place, unsigned how);
  void touch_call(gcall *call);
  void touch_statement(gimple *statement, bool is_locked);
};

// The levels of the routine that a statement calls.
unsigned called_levels(const gimple *statement);
// Whether a call makes, saves or frees storage of run-time size, which the printer turns into a room.
bool manages_room(const gimple *statement);
bool is_atomic_builtin(const gimple *call);
alias_set_type alias_set_of(tree place);

} // namespace gpuld

#endif
