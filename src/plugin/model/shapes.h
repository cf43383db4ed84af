// What is left of the model once a construct is lowered: the shapes of its kernel and of its parallel loops, which
// marker calls in the code name by number.
//
// A marker is a call of a function that does not exist. GCC outlines the code around it as it would any other. The
// printer then gives each marker its meaning on the device, and device/host.cc its meaning on one thread of the host.
#ifndef GPULD_PLUGIN_MODEL_SHAPES_H
#define GPULD_PLUGIN_MODEL_SHAPES_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// The threads that run a statement together: devlib/prelude/groups.h.
enum Mode { MODE_GANG, MODE_WORKER, MODE_THREAD };

struct KernelShape {
  uint32_t flags = 0;                     // of enum kernel_flag
  uint32_t dimensions[GOMP_DIM_MAX] = {}; // 0 where the launch has them
  uint32_t most_threads = 1;              // in a block
  bool trusts_restrict = true;            // no array goes by a second name that gfortran calls `restrict`
  std::set<std::string> totals;           // the names of those that only its end touches
};

struct LoopShape {
  unsigned levels = 0;
  unsigned gang_dimension = 0;
  bool is_in_gang_loop = false;
  int axes = 0; // of the grid, for the loop of a KERNEL_NEST
  uint32_t tiles[3] = {};
  bool transposes = false; // some of its arrays are contiguous along the first axis, and others along the second

  Mode mode_inside(Mode outside) const;
};

extern std::vector<KernelShape> kernel_shapes;
extern std::vector<LoopShape> loop_shapes;

enum Marker {
  MARK_NONE,
  MARK_KERNEL,        // (kernel)
  MARK_ARRANGE_GANGS, // (first, second)
  MARK_ENTER,         // (loop, count...), a count for each axis
  MARK_LEAVE,         // (loop)
  MARK_START,         // (loop, axis): the first counter of this thread
  MARK_BEGINS,        // (loop, axis, counter, count): whether the thread has a first round
  MARK_IS_WITHIN,     // (loop, axis), at the top of each round: whether the round has an iteration
  MARK_ADVANCE,       // (loop, axis, counter): the next counter
  MARK_GOES_ON,       // (loop, axis, counter, count): whether there is another round
  MARK_UNROLL,        // (), at the top of a short serial loop
  MARK_COMBINE,       // (loop, operator, part, identity): the total of the loop's workers and lanes
  MARK_IS_FIRST,      // (loop): true on one of those
  MARK_IS_ONLY_GANG,  // ()
  MARK_DEPOSIT,       // (total, operator, part, identity), and the next three: devlib/prelude/reductions.h
  MARK_IS_LAST_BLOCK, // ()
  MARK_COLLECT,       // (total, operator, part, identity)
  MARK_IS_FIRST_GANG, // (), of its block
  MARK_ROOM,          // (size, name): storage that lasts until
  MARK_VACATE,        // (address)
};

tree mark(Marker marker, tree result, const std::vector<tree> &arguments);
inline tree number(size_t value) {
  return build_int_cst(integer_type_node, static_cast<HOST_WIDE_INT>(value));
}
Marker marker_of(const gimple *statement);
inline size_t number_at(const gimple *marker, unsigned argument) {
  return tree_to_uhwi(gimple_call_arg(marker, argument));
}

// Says whose an array or structure is. Any other variable belongs to the innermost loop that has all its uses.
void set_home(tree variable, Mode home);
bool find_home(tree variable, Mode *home);

// `T gpuld_atomic_OPERATOR_TYPE(T *, T)`, which returns the earlier value; null if there is none for these. The shim
// has them for the host.
tree atomic_function(tree_code code, tree type);
tree_code atomic_operator(tree function); // ERROR_MARK for any other function

} // namespace gpuld

#endif
