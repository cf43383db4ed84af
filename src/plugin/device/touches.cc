// Pointers are followed through registers, whatever the order of the statements. One that is stored has escaped, and
// one that is loaded leads to other memory.
#include "plugin/device/touches.h"

#include "plugin/model/construct.h"

namespace gpuld {

unsigned called_levels(const gimple *statement) {
  tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
  return callee ? routine_levels(seen_definition(callee) ? seen_definition(callee) : callee) : 0;
}

bool manages_room(const gimple *statement) {
  return gimple_alloca_call_p(statement) || gimple_call_builtin_p(statement, BUILT_IN_STACK_SAVE) ||
         gimple_call_builtin_p(statement, BUILT_IN_STACK_RESTORE);
}

bool is_atomic_builtin(const gimple *call) {
  tree callee = gimple_call_fndecl(call);
  if (!callee)
    return gimple_call_internal_p(call, IFN_ATOMIC_COMPARE_EXCHANGE);
  const char *name = fndecl_built_in_p(callee, BUILT_IN_NORMAL) ? IDENTIFIER_POINTER(DECL_NAME(callee)) : "";
  return startswith(name, "__atomic_") || startswith(name, "__sync_") || atomic_operator(callee) != ERROR_MARK;
}

alias_set_type alias_set_of(tree place) {
  for (tree part = place; handled_component_p(part); part = TREE_OPERAND(part, 0))
    if (TREE_CODE(part) == VIEW_CONVERT_EXPR || TREE_CODE(part) == BIT_FIELD_REF ||
        TREE_CODE(TREE_TYPE(TREE_OPERAND(part, 0))) == UNION_TYPE)
      return 0;
  return flag_strict_aliasing && TREE_CODE(place) != WITH_SIZE_EXPR ? get_alias_set(place) : 0;
}

static Summary summary_of_unseen(const gcall *call) {
  Summary summary;
  attr_fnspec specification = gimple_call_fnspec(call);
  int flags = gimple_call_flags(call);
  bool is_atomic = is_atomic_builtin(call),
       is_closed = specification.known_p() && !specification.global_memory_written_p();
  bool is_pure = flags & (ECF_CONST | ECF_PURE) || marker_of(call) || manages_room(call);
  if (is_atomic)
    summary.others = ATOMIC;
  else if (flags & (ECF_MALLOC | ECF_NORETURN) && !manages_room(call))
    summary.others = READS | ATOMIC;
  else if (!is_pure && !is_closed)
    summary.others = READS | WRITES;
  else if (flags & ECF_PURE && !marker_of(call))
    summary.others = READS;
  for (unsigned index = 0; index < gimple_call_num_args(call); index++) {
    int uses = gimple_call_arg_flags(call, index);
    bool is_read_only = is_pure || uses & EAF_NO_DIRECT_CLOBBER;
    bool is_kept = !is_pure && !is_closed && !is_atomic && !(uses & EAF_NO_DIRECT_ESCAPE);
    bool may_return = gimple_call_lhs(call) && POINTER_TYPE_P(TREE_TYPE(gimple_call_lhs(call))) &&
                      !(uses & EAF_NOT_RETURNED_DIRECTLY);
    unsigned how = READS | (is_read_only ? 0 : WRITES) | (is_kept ? ESCAPES : 0) | (may_return ? RETURNED : 0);
    summary.arguments.push_back(how | (is_atomic && !index ? ATOMIC : is_closed || is_atomic ? 0 : UNSEEN));
  }
  summary.written = {0};
  return summary;
}

static Summary summarise(tree function) {
  Code code(function);
  Touches touches(code);
  std::map<tree, unsigned> pointees;
  Summary summary;
  summary.returns_other = false;
  for (gimple *statement : code.statements) {
    for (const Touch &touch : touches.of(statement)) {
      if (touch.target.is_variable())
        continue;
      unsigned how = touch.how & ~(LENT | INDIRECT | REPLACES);
      if (gimple_code(statement) != GIMPLE_RETURN)
        how &= ~RETURNED;
      (touch.target.is_pointee ? pointees[touch.target.variable] : summary.others) |= how;
      summary.returns_other |= !touch.target.variable && how & RETURNED;
      if (!(how & WRITES))
        continue;
      gcall *call = dyn_cast<gcall *>(statement);
      for (alias_set_type type : call ? summary_of(call).written : std::set<alias_set_type>())
        summary.written.insert(type);
      if (gimple_get_lhs(statement) && !is_gimple_reg(gimple_get_lhs(statement)))
        summary.written.insert(alias_set_of(gimple_get_lhs(statement)));
    }
    if (gimple_has_volatile_ops(statement) || gimple_code(statement) == GIMPLE_ASM)
      summary.others |= ATOMIC;
  }
  summary.others &= READS | WRITES | ATOMIC;
  for (tree parameter = DECL_ARGUMENTS(function); parameter; parameter = DECL_CHAIN(parameter))
    summary.arguments.push_back(pointees[parameter]);
  // The caller sees the result and the frame of a host procedure as other memory.
  if (tree chain = code.body->static_chain_decl)
    summary.others |= pointees[chain] & (READS | WRITES | ATOMIC);
  return summary;
}

// A function that is still being summed up has called itself, and counts as unseen.
Summary summary_of(const gcall *call) {
  static std::map<tree, std::unique_ptr<Summary>> summaries;
  tree function = seen_definition(gimple_call_fndecl(call));
  if (!function || (DECL_WEAK(function) && !DECL_COMDAT(function)))
    return summary_of_unseen(call);
  if (summaries.insert({function, nullptr}).second) {
    std::unique_ptr<Summary> summary(new Summary(summarise(function)));
    summaries[function] = std::move(summary);
  }
  const Summary *summary = summaries[function].get();
  return summary && summary->arguments.size() == gimple_call_num_args(call) ? *summary : summary_of_unseen(call);
}

Touches::Targets Touches::targets_of(tree value) const {
  if (TREE_CODE(value) == ADDR_EXPR) {
    tree place = TREE_OPERAND(value, 0), base = get_base_address(place);
    if (tree pointer = pointer_to(place))
      return targets_of(pointer);
    return {Target{base && is_in_frame(base) ? base : NULL_TREE}};
  }
  auto found = pointers.find(value);
  return found == pointers.end() ? Targets() : found->second;
}

Touches::Targets Touches::targets_of_result(gimple *statement) const {
  Targets targets;
  auto add = [&](tree operand) {
    Targets more = targets_of(operand);
    targets.insert(more.begin(), more.end());
  };
  bool is_pointer = POINTER_TYPE_P(TREE_TYPE(gimple_get_lhs(statement)));
  if (gcall *call = dyn_cast<gcall *>(statement)) {
    Summary summary = summary_of(call);
    for (unsigned index = 0; index < summary.arguments.size(); index++)
      if (summary.arguments[index] & RETURNED)
        add(gimple_call_arg(call, index));
    if (is_pointer && summary.returns_other)
      targets.insert(Target());
    return targets;
  }
  tree_code operation = gimple_assign_rhs_code(statement);
  if (TREE_CODE_CLASS(operation) == tcc_comparison || operation == POINTER_DIFF_EXPR)
    return targets;
  for (unsigned index = 1; index < (operation == POINTER_PLUS_EXPR ? 2 : gimple_num_ops(statement)); index++)
    add(gimple_op(statement, index));
  tree first = gimple_assign_rhs1(statement);
  if (is_pointer && (is_load(statement) || (operation != COND_EXPR && !POINTER_TYPE_P(TREE_TYPE(first)))))
    targets.insert(Target());
  return targets;
}

void Touches::follow_pointers() {
  for (tree parameter = DECL_ARGUMENTS(code.function); parameter; parameter = DECL_CHAIN(parameter))
    if (POINTER_TYPE_P(TREE_TYPE(parameter)))
      pointers[parameter] = {{parameter, true}};
  for (tree hidden : {code.body->static_chain_decl, DECL_RESULT(code.function)})
    if (hidden && (TREE_CODE(hidden) == PARM_DECL || DECL_BY_REFERENCE(hidden)))
      pointers[hidden] = {{hidden, true}};
  for (bool changed = true; std::exchange(changed, false);)
    for (gimple *statement : code.statements) {
      tree result = gimple_get_lhs(statement);
      if (!result || !is_gimple_reg(result) || FLOAT_TYPE_P(TREE_TYPE(result)))
        continue;
      for (const Target &target : targets_of_result(statement))
        changed |= pointers[result].insert(target).second;
    }
}

void Touches::touch_targets(tree pointer, unsigned how) {
  Targets targets = targets_of(pointer);
  if (targets.empty() && POINTER_TYPE_P(TREE_TYPE(pointer)) && !integer_zerop(pointer))
    targets.insert(Target());
  for (const Target &target : targets)
    current->push_back({target, how | (TREE_CODE(code.resolved(pointer)) == ADDR_EXPR ? 0 : INDIRECT)});
}

void Touches::let_escape(const Targets &targets) {
  for (const Target &target : targets)
    if (target.variable)
      current->push_back({target, ESCAPES | READS | WRITES});
}

// With no READS or WRITES, only the place's address is wanted.
void Touches::touch_place(tree place, unsigned how) {
  if (TREE_CODE(place) == ADDR_EXPR)
    return touch_place(TREE_OPERAND(place, 0), 0);
  if (TREE_CODE(place) == SSA_NAME || CONSTANT_CLASS_P(place) || TREE_CODE(place) == CONSTRUCTOR)
    return;
  if (DECL_P(place)) {
    if (is_in_frame(place) || (VAR_P(place) && !TREE_READONLY(place)))
      current->push_back({{is_in_frame(place) ? place : NULL_TREE}, how});
    return;
  }
  bool is_part = handled_component_p(place) || TREE_CODE(place) == WITH_SIZE_EXPR;
  for (int index = is_part; index < TREE_OPERAND_LENGTH(place); index++)
    if (TREE_OPERAND(place, index) && TREE_CODE(TREE_OPERAND(place, index)) != FIELD_DECL)
      touch_place(TREE_OPERAND(place, index), READS);
  if (is_part)
    return touch_place(TREE_OPERAND(place, 0), how & ~REPLACES);
  if (TREE_CODE(place) != MEM_REF)
    return;
  tree variable = code.variable_at(place);
  bool is_whole = variable && DECL_P(variable) && DECL_SIZE(variable) && TYPE_SIZE(TREE_TYPE(place)) &&
                  operand_equal_p(DECL_SIZE(variable), TYPE_SIZE(TREE_TYPE(place)));
  touch_targets(TREE_OPERAND(place, 0), is_whole ? how : how & ~REPLACES);
}

void Touches::touch_call(gcall *call) {
  Summary summary = summary_of(call);
  for (unsigned index = 0; index < gimple_call_num_args(call); index++) {
    touch_place(gimple_call_arg(call, index), READS);
    unsigned how = summary.arguments[index];
    if (POINTER_TYPE_P(TREE_TYPE(gimple_call_arg(call, index))))
      touch_targets(gimple_call_arg(call, index), LENT | how | (how & ESCAPES ? READS | WRITES : 0));
    else if (!marker_of(call))
      let_escape(targets_of(gimple_call_arg(call, index)));
  }
  if (tree chain = gimple_call_chain(call)) {
    touch_place(chain, READS);
    touch_targets(chain, LENT | READS | WRITES | ESCAPES);
  }
  if (!gimple_call_internal_p(call) && !gimple_call_fndecl(call))
    touch_place(gimple_call_fn(call), READS);
  current->push_back({Target(), summary.others});
}

void Touches::touch_statement(gimple *statement, bool is_locked) {
  tree result = gimple_get_lhs(statement);
  if (gcall *call = dyn_cast<gcall *>(statement)) {
    touch_call(call);
    if (result && !is_gimple_reg(result))
      let_escape(targets_of_result(call));
  } else if (gimple_code(statement) == GIMPLE_RETURN) {
    if (tree value = gimple_return_retval(as_a<greturn *>(statement))) {
      touch_place(value, READS);
      touch_targets(value, RETURNED);
    }
  } else if (is_gimple_assign(statement) || gimple_code(statement) == GIMPLE_COND ||
             gimple_code(statement) == GIMPLE_SWITCH) {
    for (unsigned index = result ? 1 : 0;
         index < (gimple_code(statement) == GIMPLE_SWITCH ? 1 : gimple_num_ops(statement)); index++) {
      tree operand = gimple_op(statement, index);
      if (!operand || (result && code.resolved(result) != result))
        continue;
      touch_place(operand, READS);
      if (result && !is_gimple_reg(result))
        let_escape(targets_of(operand));
    }
  }
  if (result && code.resolved(result) == result)
    touch_place(result, WRITES | REPLACES | (is_locked && !is_gimple_reg(result) ? ATOMIC : 0));
}

Touches::Touches(const Code &analysed) : code(analysed), all(analysed.statements.size()) {
  follow_pointers();
  bool is_locked = false;
  for (size_t index = 0; index < all.size(); index++) {
    gimple *statement = code.statements[index];
    current = &all[index];
    is_locked = gimple_call_builtin_p(statement, BUILT_IN_GOMP_ATOMIC_START) ||
                (is_locked && !gimple_call_builtin_p(statement, BUILT_IN_GOMP_ATOMIC_END));
    touch_statement(statement, is_locked);
  }
}

} // namespace gpuld
