// Which variables and members a region uses, itself or in the functions that it calls. Members are told apart by their
// class alone, so the answers are about every object of that class.
#ifndef GPULD_PLUGIN_CXX_USES_H
#define GPULD_PLUGIN_CXX_USES_H

#include "plugin/gcc/trees.h"

namespace gpuld {

class MemberUses {
public:
  explicit MemberUses(tree code) { walk(code, false); }

  // Of a variable or a field. To ask a container for its size is no use of it.
  bool is_used(tree name) const { return counts.count(name); }
  // Of one that is a pointer or a reference.
  bool may_write_through(tree name) const { return !is_used(name) || counts.at(name).all > counts.at(name).loads; }

  std::map<tree, tree> resized; // by a container's variable or field: the call that changes its size
  std::set<tree> mutated;       // the types of the mutable lambdas that are called

private:
  struct Count {
    unsigned all = 0, loads = 0;
  };
  std::map<tree, Count> counts;
  std::set<tree> seen;

  void walk(tree code, bool is_target);
  bool visit(tree node, bool is_target);
  bool visit_call(tree call);
};

// The variable or field that holds a place, or that refers to it. Null if there is none.
tree holder_of(tree place);

} // namespace gpuld

#endif
