// Brings loops to the counted form of region.h.
#ifndef GPULD_PLUGIN_READ_COUNTED_H
#define GPULD_PLUGIN_READ_COUNTED_H

#include "plugin/model/construct.h"

namespace gpuld {

// The values that an `acc loop` gives one of its indices. The count is never negative.
struct Iterations {
  tree index, first, step, count;
};

// One for each loop that the directive collapses; none if any has a form that OpenACC does not allow.
std::vector<Iterations> iterations_of(tree directive);
tree index_after(tree first, tree step, tree rounds, tree type);

// The statements that replace an `acc loop` whose body is already tidy. Their temporaries go into `scope`.
Statements count_directive(Construct &region, tree directive, tree body, tree scope);

// Does the same for each LOOP_EXPR whose iterations can be counted before it starts.
void count_plain_loops(Construct &region);

// What the statement adds to the scalar, or null.
tree step_of(tree statement, tree scalar);

} // namespace gpuld

#endif
