#include "plugin/device/code.h"

#include "format/kernels.h"
#include "plugin/model/construct.h"

namespace gpuld {

constexpr unsigned LONGEST_CHAIN = 64;

bool is_in_frame(tree node) {
  return (VAR_P(node) && !is_global_var(node)) || TREE_CODE(node) == PARM_DECL || TREE_CODE(node) == RESULT_DECL;
}

static tree innermost_part(tree place) {
  while (handled_component_p(place) || TREE_CODE(place) == WITH_SIZE_EXPR)
    place = TREE_OPERAND(place, 0);
  return place;
}

tree pointer_to(tree place) {
  place = innermost_part(place);
  return TREE_CODE(place) == MEM_REF ? TREE_OPERAND(place, 0) : NULL_TREE;
}

bool is_idle(const gimple *statement) {
  switch (gimple_code(statement)) {
  case GIMPLE_LABEL:
  case GIMPLE_DEBUG:
  case GIMPLE_NOP:
  case GIMPLE_PREDICT:
    return true;
  case GIMPLE_CALL:
    return gimple_call_internal_p(statement, IFN_UNIQUE) || gimple_call_internal_p(statement, IFN_ASAN_MARK) ||
           gimple_call_internal_p(statement, IFN_DEFERRED_INIT);
  default:
    return gimple_clobber_p(statement);
  }
}

tree seen_definition(tree function) {
  cgraph_node *node = function ? cgraph_node::get(function) : nullptr;
  // gfortran declares a procedure once more for an interface that it reads from a module.
  if (node && !node->definition && lang_GNU_Fortran())
    for (symtab_node *other = symtab_node::get_for_asmname(DECL_ASSEMBLER_NAME(function)); other;
         other = other->next_sharing_asm_name)
      node = other->definition && is_a<cgraph_node *>(other) ? dyn_cast<cgraph_node *>(other) : node;
  node = node ? node->ultimate_alias_target() : nullptr;
  bool has_body = node && node->definition && DECL_STRUCT_FUNCTION(node->decl) && DECL_STRUCT_FUNCTION(node->decl)->cfg;
  // The C library's headers wrap some of its functions for the host.
  return has_body && !(fndecl_built_in_p(function) && DECL_EXTERNAL(function)) ? node->decl : NULL_TREE;
}

// Returns the span of what follows the statement.
size_t Code::follow(gimple *statement, size_t span) {
  Marker marker = marker_of(statement);
  if (marker == MARK_KERNEL) {
    start = statement;
    kernel = &kernel_shapes[number_at(statement, 0)];
    spans[0].mode = kernel->flags & KERNEL_THIN ? MODE_THREAD : MODE_GANG;
  } else if (marker == MARK_ENTER) {
    auto known = loop_spans.insert({number_at(statement, 0), spans.size()});
    if (known.second)
      spans.push_back({span, loop_shapes[known.first->first].mode_inside(spans[span].mode), statement, nullptr});
    return known.first->second;
  } else if (marker == MARK_LEAVE) {
    spans[span].leave = statement;
    return spans[span].parent;
  }
  return span;
}

void Code::find_blocks() {
  enum State : char { NEW, OPEN, DONE };
  struct Visit {
    basic_block block;
    size_t last_span;
    unsigned next;
  };
  std::vector<State> states(first_spans.size(), NEW);
  std::vector<Visit> stack = {{ENTRY_BLOCK_PTR_FOR_FN(body), 0, 0}};
  states[EXIT_BLOCK] = DONE;
  while (!stack.empty()) {
    Visit &visit = stack.back();
    if (visit.next == EDGE_COUNT(visit.block->succs)) {
      states[visit.block->index] = DONE;
      stack.pop_back();
      continue;
    }
    edge path = EDGE_SUCC(visit.block, visit.next++);
    if (is_usual(path) && states[path->dest->index] == OPEN)
      back_edges.insert(path);
    if (!is_usual(path) || states[path->dest->index] != NEW)
      continue;
    states[path->dest->index] = OPEN;
    size_t span = first_spans[path->dest->index] = visit.last_span;
    each_statement_of(path->dest, [&](gimple *statement) { span = follow(statement, span); });
    stack.push_back({path->dest, span, 0});
  }
  basic_block block;
  FOR_EACH_BB_FN (block, body)
    if (states[block->index] == DONE)
      blocks.push_back(block);
}

// omplower reads a slot of the argument block into a new temporary at each use.
bool Code::is_same(tree first, tree second) const {
  if (operand_equal_p(first, second))
    return true;
  if (TREE_CODE(first) != TREE_CODE(second))
    return false;
  if (TREE_CODE(first) == MEM_REF || TREE_CODE(first) == COMPONENT_REF)
    return operand_equal_p(TREE_OPERAND(first, 1), TREE_OPERAND(second, 1)) &&
           is_same(TREE_OPERAND(first, 0), TREE_OPERAND(second, 0));
  auto slot_in = [&](tree value) {
    gimple *load = VAR_P(value) && !DECL_NAME(value) ? definition_of(value) : nullptr;
    tree place = load && gimple_assign_single_p(load) ? gimple_assign_rhs1(load) : NULL_TREE;
    return place && unit.site_of.count(function) && pointer_to(place) == DECL_ARGUMENTS(function) ? place : NULL_TREE;
  };
  return slot_in(first) && slot_in(second) && operand_equal_p(slot_in(first), slot_in(second));
}

// The gimplifier gives equal expressions one temporary.
bool Code::repeats(const gimple *first, const gimple *second) const {
  if (!first || !is_gimple_assign(first) || !is_gimple_assign(second) ||
      gimple_assign_rhs_code(first) != gimple_assign_rhs_code(second))
    return false;
  for (unsigned index = 1; index < gimple_num_ops(first); index++)
    if (!is_same(gimple_op(first, index), gimple_op(second, index)))
      return false;
  return true;
}

Code::Code(tree declaration) : function(declaration), body(DECL_STRUCT_FUNCTION(declaration)), spans(1) {
  spans[0].mode = routine_levels(function) ? MODE_GANG : MODE_THREAD;
  first_spans.resize(last_basic_block_for_fn(body));
  find_blocks();
  for (basic_block block : blocks) {
    size_t span = first_spans[block->index];
    each_statement_of(block, [&](gimple *statement) {
      size_t next = follow(statement, span);
      gimple_set_uid(statement, statements.size());
      statements.push_back(statement);
      span_numbers.push_back(marker_of(statement) == MARK_LEAVE ? next : span);
      span = next;
      if (tree target = gimple_get_lhs(statement)) {
        auto known = definitions.insert({innermost_part(target), statement});
        if (known.first->first != target || !(known.second || repeats(known.first->second, statement)))
          known.first->second = nullptr;
      }
    });
  }
}

bool Code::is_inside(size_t span, size_t outer) const {
  while (span && span != outer)
    span = spans[span].parent;
  return span == outer;
}

gimple *Code::definition_of(tree value) const {
  auto found = definitions.find(value);
  return found == definitions.end() || !(TREE_CODE(value) == SSA_NAME || (VAR_P(value) && is_in_frame(value)))
             ? nullptr
             : found->second;
}

tree Code::original(tree value) const {
  for (unsigned step = 0; step < LONGEST_CHAIN && is_gimple_reg(value); step++) {
    gimple *definition = definition_of(value);
    if (!definition || !(gimple_assign_single_p(definition) || gimple_assign_cast_p(definition)) ||
        !is_gimple_val(gimple_assign_rhs1(definition)))
      break;
    value = gimple_assign_rhs1(definition);
  }
  return value;
}

tree Code::resolved(tree value) const {
  if (!POINTER_TYPE_P(TREE_TYPE(value)))
    return value;
  tree address = original(value);
  return TREE_CODE(address) == ADDR_EXPR && DECL_P(innermost_part(TREE_OPERAND(address, 0))) ? address : value;
}

tree Code::variable_at(tree place) const {
  tree pointer = pointer_to(place);
  if (!pointer)
    return innermost_part(place);
  pointer = resolved(pointer);
  return TREE_CODE(pointer) == ADDR_EXPR ? variable_at(TREE_OPERAND(pointer, 0)) : NULL_TREE;
}

} // namespace gpuld
