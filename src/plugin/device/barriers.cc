// A group waits where one thread's access could otherwise overtake another's, and one of the two is a store. All memory
// that threads share counts as one place. To the group around it, a parallel loop is one statement that all threads
// run.
#include "plugin/device/barriers.h"

#include "format/kernels.h"

namespace gpuld {

namespace {

// What has happened since the last barrier.
constexpr unsigned ALL_READ = 1, LEADER_READ = 2, ALL_WROTE = 4, LEADER_WROTE = 8, EVENT_BITS = 4;

class BarrierFinder {
public:
  std::set<gimple *> barriers;

  BarrierFinder(const Code &whole, const Touches &touches, const Placement &placed,
                const std::set<gimple *> &constant_loads)
      : code(whole), placement(placed), accesses(whole.statements.size()), span_accesses(whole.spans.size()) {
    for (gimple *statement : code.statements) {
      unsigned &how = accesses[gimple_uid(statement)];
      for (const Touch &touch : touches.of(statement))
        how |= placement.is_own(touch.target) ? 0 : (touch.how & (READS | WRITES)) | (touch.how & ATOMIC ? WRITES : 0);
      how &= constant_loads.count(statement) ? ~READS : ~0U;
      how |= called_levels(statement) ? READS | WRITES : 0;
      for (size_t span = code.span_of(statement); span; span = code.spans[span].parent)
        span_accesses[span] |= how;
    }
  }

  void run() {
    std::vector<unsigned> states(last_basic_block_for_fn(code.body));
    for (bool changed = true; std::exchange(changed, false);)
      for (basic_block block : code.blocks) {
        unsigned state = states[block->index];
        each_statement_of(block, [&](gimple *statement) { state = step(statement, state); });
        for (edge path : block->succs) {
          changed |= state & ~states[path->dest->index];
          states[path->dest->index] |= state;
        }
      }
  }

private:
  const Code &code;
  const Placement &placement;
  std::vector<unsigned> accesses, span_accesses;

  // The state has the gang's events, and above them the worker's.
  unsigned step(gimple *statement, unsigned state) {
    Mode mode = code.mode_of(statement);
    if (mode == MODE_THREAD)
      return state;
    unsigned how = accesses[gimple_uid(statement)], shift = EVENT_BITS * mode, reads = ALL_READ | LEADER_READ;
    if (marker_of(statement) == MARK_ENTER && code.spreads(code.span_of_loop(number_at(statement, 0)))) {
      how = span_accesses[code.span_of_loop(number_at(statement, 0))];
      // No thread of a nest may change what its other gangs are reading.
      reads = code.kernel && code.kernel->flags & KERNEL_NEST && placement.shared.empty() ? 0 : reads;
    }
    bool is_leaders = placement.by_leader.count(statement);
    unsigned hazards = (how ? ALL_WROTE | LEADER_WROTE : 0) | (how & WRITES ? reads : 0);
    if (state >> shift & hazards & (is_leaders ? ALL_READ | ALL_WROTE : ~0U))
      barriers.insert(statement);
    state &= (1U << (barriers.count(statement) ? shift : shift + EVENT_BITS)) - 1;
    unsigned events = (how & READS ? ALL_READ : 0) | (how & WRITES ? ALL_WROTE : 0);
    return state | events << is_leaders << shift;
  }
};

} // namespace

std::set<gimple *> find_barriers(const Code &code, const Touches &touches, const Placement &placement,
                                 const std::set<gimple *> &constant_loads) {
  if (code.top() == MODE_THREAD)
    return {};
  BarrierFinder finder(code, touches, placement, constant_loads);
  finder.run();
  return finder.barriers;
}

} // namespace gpuld
