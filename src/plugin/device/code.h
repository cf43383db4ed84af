// A function as a device runs it: GIMPLE with a control-flow graph, before SSA and before any optimisation, and without
// the blocks that only an exception reaches.
#ifndef GPULD_PLUGIN_DEVICE_CODE_H
#define GPULD_PLUGIN_DEVICE_CODE_H

#include "plugin/gcc/trees.h"
#include "plugin/model/shapes.h"
#include "plugin/model/unit.h"

namespace gpuld {

// The statements between the markers that enter and leave a parallel loop. The first span is the whole function.
struct Span {
  size_t parent = 0;
  Mode mode = MODE_THREAD;
  gimple *enter = nullptr, *leave = nullptr;

  size_t loop() const { return number_at(enter, 0); }
  const LoopShape &shape() const { return loop_shapes[loop()]; }
};

class Code {
public:
  explicit Code(tree declaration);

  tree function;
  struct function *body;
  const KernelShape *kernel = nullptr;
  gimple *start = nullptr; // of a kernel's own code, which follows GCC's reading of its arguments
  std::vector<basic_block> blocks;
  std::vector<gimple *> statements; // each one's uid is its place here
  std::vector<Span> spans;
  std::set<edge> back_edges;

  // The markers themselves lie outside their span.
  size_t span_of(const gimple *statement) const { return span_numbers[gimple_uid(statement)]; }
  size_t span_of_block(basic_block block) const { return first_spans[block->index]; }
  Mode mode_of(const gimple *statement) const { return spans[span_of(statement)].mode; }
  Mode top() const { return spans[0].mode; }
  size_t span_of_loop(size_t loop) const { return loop_spans.at(loop); }
  // Whether a span has smaller groups than the one around it.
  bool spreads(size_t span) const { return spans[span].mode != spans[spans[span].parent].mode; }
  bool is_inside(size_t span, size_t outer) const;

  // The statement that gives a local variable its value, if all that do are alike; or null.
  gimple *definition_of(tree value) const;
  // Looks through copies and conversions.
  tree original(tree value) const;
  // For a pointer that only ever holds one address of a local variable, that address. Anything else is itself.
  tree resolved(tree value) const;
  // The variable that a place is a part of, or null if it lies behind a pointer.
  tree variable_at(tree place) const;

private:
  std::vector<size_t> span_numbers, first_spans;
  std::map<size_t, size_t> loop_spans;
  std::map<tree, gimple *> definitions;

  void find_blocks();
  bool is_same(tree first, tree second) const;
  bool repeats(const gimple *first, const gimple *second) const;
  size_t follow(gimple *statement, size_t span);
};

// A variable, a parameter or the result of the current frame.
bool is_in_frame(tree node);
// GCC's own test also takes a copy from a register, until the code is in SSA form.
inline bool is_load(const gimple *statement) {
  return gimple_assign_load_p(statement) && !is_gimple_reg(gimple_assign_rhs1(statement));
}
// The pointer through which a place is reached, or null.
tree pointer_to(tree place);
inline bool is_usual(const edge_def *path) {
  return !(path->flags & (EDGE_EH | EDGE_ABNORMAL | EDGE_FAKE));
}
// Whether the statement does nothing on a device.
bool is_idle(const gimple *statement);

template <typename Visitor> void each_statement_of(basic_block block, Visitor visit) {
  for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at))
    if (!is_idle(gsi_stmt(at)))
      visit(gsi_stmt(at));
}

// The definition that a call reaches in this file, or null.
tree seen_definition(tree function);

} // namespace gpuld

#endif
