// The printing of one function. Its methods are in places.cc, operations.cc, vectors.cc, calls.cc, markers.cc,
// teams.cc and function.cc.
//
// Every variable is declared at the top, and the blocks follow with labels and `goto`s. Memory is addressed in bytes.
#ifndef GPULD_PLUGIN_PRINT_PRINTER_H
#define GPULD_PLUGIN_PRINT_PRINTER_H

#include "plugin/device/early_loads.h"
#include "plugin/device/rooms.h"
#include "plugin/device/sources.h"
#include "plugin/print/symbols.h"

namespace gpuld {

class Printer {
public:
  // For a kernel it also completes the site.
  Printer(tree function, Site *launched);
  Text print();
  Text kernel_note() const;

private:
  // `start + offset + constant`, and for a bit-field its bits from there.
  struct Place {
    Text start, offset;
    int64_t constant = 0;
    unsigned first_bit = 0, bits = 0;
    tree variable = NULL_TREE;
    bool is_own = false; // no other thread can see it
  };

  Code code;
  Site *site;
  std::set<gimple *> room_calls;
  Touches touches;
  Placement placement;
  std::vector<Room> rooms;
  Sources sources;
  std::set<gimple *> barriers;
  std::map<gimple *, EarlyLoads> early_loads;
  std::map<gimple *, Text> early_values;
  std::map<basic_block, std::vector<tree>> prefetches;

  gimple *statement = nullptr;
  location_t location;
  Text refused; // the call that takes the statement's place
  std::map<tree, Text> names;
  Text declarations, body, line;
  std::set<basic_block> unrolled;
  bool uses_exchange = false, is_lending = false, uses_thread = false;
  uint64_t team_memory = 0;
  uint32_t totals_size = 0;
  unsigned rounds[3] = {1, 1, 1}; // of each thread of a KERNEL_SIZED
  std::map<size_t, uint32_t> total_offsets;

  Use here() const { return {code.function, location}; }
  Mode mode() const { return code.mode_of(statement); }
  void refuse(const Text &message, const Text &fix);
  bool check_type(tree type);

  // places.cc
  Text local(tree variable);
  Text room_name(const Room &room) const;
  const Room *room_of(tree variable) const;
  Place place_of(tree reference, bool is_read);
  void add_index(Place &place, tree reference);
  Text address_in(const Place &place, uint64_t size, tree reference);
  Text address_of(tree reference);
  Text source_name(tree reference, unsigned depth = 0) const;
  Text access(const char *macro, const Text &type, const Place &place, uint64_t size, tree reference);
  Text load(tree reference);
  Text value(tree operand);
  Text store(tree reference, const Text &stored);
  Text copy(tree target, tree source);

  // operations.cc
  Text conversion(tree type, tree operand);
  Text comparison(tree_code kind, tree left, tree right);
  Text arithmetic(tree_code kind, tree type, tree left, tree right);
  Text operation(tree_code kind, tree type, tree first, tree second, tree third);
  Text operation(gassign *assignment);
  Text library_call(const Text &name, const Text &result, const std::vector<tree> &arguments);

  // vectors.cc
  Text vector_value(tree operand);
  Text lanes_of(tree operand);
  Text vector_operation(gassign *assignment);
  Text host_instruction(gcall *call);

  // calls.cc
  Text with_result(const gcall *call, const Text &result, const Text &type);
  Text variable_arguments(const gcall *call, size_t first, Text &before);
  Text group_argument();
  Text plain_call(gcall *call, const Symbol *symbol);
  bool may_reach_frame() const;
  Text atomic_call(gcall *call);
  Text internal_call(gcall *call);
  Text builtin_call(gcall *call);
  Text call_text(gcall *call);

  // markers.cc
  static Text group(Mode level);
  Text outer_group(size_t span) const;
  Text share_of(size_t span);
  Text enter(gcall *marker);
  Text leave(gcall *marker);
  Text total(gcall *marker);
  Text reserve(const Room &room, const Text &size, const Text &what);
  Text room_call(gcall *call);
  bool is_brief(size_t span) const;
  bool counts_rounds(gcall *marker) const;
  Text pin_outer_axes(size_t span);
  Text unroll(gcall *marker);
  Text sized_marker_text(gcall *marker);
  Text marker_text(gcall *marker);
  Text stamps();
  Text lend(const Variables &lent, const Text &call);

  // teams.cc
  bool may_lead() const {
    return !placement.is_in_unison &&
           (placement.role == ROLE_KERNEL || (placement.role == ROLE_MAY_LEAD && !rooms.empty()));
  }
  void plan_teams();
  Text thread_call(gcall *call, const Text &name);
  Text unison_call(gcall *call, const Text &name);
  bool stores_for_team() const;
  uint32_t team_threads() const;
  Text serve_leader();
  Text team_prologue();
  Text team_exit() const;
  Text team_note() const;

  // function.cc
  void emit(const Text &more);
  Text jump(edge path) const;
  Text exit_text(tree result);
  Text switch_text(gswitch *choice);
  Text statement_text();
  void print_early(const EarlyLoads &early);
  void print_statement();
  Text guard(size_t route, const Text &message);
  void print_block(basic_block block);
  Text heading();
  Text prologue();
  bool is_light(size_t span) const;
  void size_nest();
};

} // namespace gpuld

#endif
