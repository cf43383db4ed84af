// What the steps of lowering share while they turn one construct into code for one thread.
#ifndef GPULD_PLUGIN_LOWER_LOWERING_H
#define GPULD_PLUGIN_LOWER_LOWERING_H

#include "plugin/model/construct.h"
#include "plugin/model/shapes.h"

namespace gpuld {

// A loop, or the construct itself, and the code that its clauses add:
//
//     before;  enter;  start;  iterations;  end;  leave;  after
//
// `start` and `end` run once on each group that runs iterations. For the construct, `before` and `after` are the
// host's.
struct Holder {
  tree *clauses;
  tree *code;          // which sees the private copies
  tree scope;          // for the variables of `start` and `end`
  tree outer_scope;    // and for those of `before` and `after`
  unsigned levels = 0; // the construct's is `gang`
  size_t loop = 0;     // its number in loop_shapes, if it has `worker` or `vector`
  Mode inside = MODE_THREAD;
  Statements before = {}, start = {}, end = {}, after = {};

  bool spreads() const { return levels & ~LEVEL_GANG; }
};

// What a gang has added to a total that all gangs share.
struct GangPart {
  tree scalar, variable;
  tree_code code;
};

struct Lowering {
  Construct &construct;
  KernelShape shape;
  tree nest = NULL_TREE;
  Holder whole = {};
  std::vector<GangPart> parts;

  explicit Lowering(Construct &lowered) : construct(lowered) {}
  bool is_whole(const Holder &holder) const { return &holder == &whole; }
};

} // namespace gpuld

#endif
