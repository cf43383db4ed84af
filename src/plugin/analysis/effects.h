// What a piece of code reads, writes and calls.
#ifndef GPULD_PLUGIN_ANALYSIS_EFFECTS_H
#define GPULD_PLUGIN_ANALYSIS_EFFECTS_H

#include "plugin/model/construct.h"

namespace gpuld {

struct Effects {
  Counts reads, writes;        // of scalars
  Variables addressed;         // scalars whose address is taken
  Variables lent;              // those that may be written through the address,
  Variables overwritten;       // those that a callee is seen to write,
  Variables atomic;            // and those that an atomic construct uses
  Variables declared;          // or named in a `private` clause
  std::map<tree, tree> values; // of each scalar's last plain assignment
  std::vector<Access> accesses;
  Counts jumps; // by label
  Variables labels;
  std::string unknown; // the first thing whose effects are not listed, such as "calls `f`"
  bool calls = false;  // anything but a mathematical function

  bool returns = false;

  Effects() = default;
  explicit Effects(tree code);
  explicit Effects(const Statements &code);

  bool changes(tree scalar) const { return writes.count(scalar) || lent.count(scalar) || atomic.count(scalar); }
  Variables changed() const;
  Variables used() const;
  // Whether the code only computes a value.
  bool is_pure() const;
  // Whether the expression may have another value after this code, or mean nothing outside it.
  bool may_change(tree expression) const;
  // Whether no jump enters or leaves the code. `all` counts the jumps of the whole region.
  bool is_closed(const Counts &all) const;
};

inline unsigned count_of(const Counts &counts, tree key) {
  auto found = counts.find(key);
  return found == counts.end() ? 0 : found->second;
}

// Whether the expression has one value in all iterations. `body` are the effects of the loop's body.
bool is_invariant(tree loop, const Effects &body, tree expression);

// Whether the statement stops a Fortran program with a message, as a bounds check does.
bool is_runtime_error(tree statement);

} // namespace gpuld

#endif
