// What a pointer may hold while code is run on symbols: a spot in a local variable, a spot behind one of the pointers
// that are traced, or something unknown.
#ifndef GPULD_PLUGIN_DEVICE_VALUES_H
#define GPULD_PLUGIN_DEVICE_VALUES_H

#include "plugin/device/pointers.h"

namespace gpuld {

struct Value {
  enum Kind { UNSET, LOCAL, BEHIND, UNKNOWN } kind = UNSET;
  int base = 0; // the number of the variable or the pointer
  Spot spot;
  std::string name;
  bool is_member = false;

  bool is_traced() const { return kind == LOCAL || kind == BEHIND; }
};

static const Value unknown_value = {Value::UNKNOWN, 0, {}, "", false};

inline void vary(Spot &spot, int64_t stride, int64_t count) {
  bool is_regular = stride > 0 && (!spot.stride || spot.stride == stride);
  spot.count = is_regular && !spot.stride ? count : 0;
  spot.stride = is_regular ? stride : Spot::IRREGULAR;
}

// Returns whether `value` has changed.
inline bool join(Value &value, const Value &other) {
  bool is_near = value.kind == other.kind && value.base == other.base;
  if (other.kind == Value::UNSET || value.kind == Value::UNKNOWN ||
      (is_near && (value.spot.key() == other.spot.key() || value.spot.stride == Spot::IRREGULAR)))
    return false;
  if (is_near)
    value.spot = {0, Spot::IRREGULAR, 0};
  else
    value = value.kind == Value::UNSET ? other : unknown_value;
  return true;
}

struct Local {
  struct Copy {
    int64_t offset, size;
    Value source; // its address
  };
  std::map<int64_t, Value> words;
  std::map<const void *, Copy> copies; // by the statement or the parameter that makes it
  std::set<int64_t> pointers;          // the words that are given one
  std::set<const void *> spoilers;     // the statements that may change it unseen
  bool is_jumbled = false;             // a pointer is stored at an unknown offset
};

} // namespace gpuld

#endif
