// One walk over each function. It ignores the order of statements, so each set holds what may happen.
#include "plugin/analysis/survey.h"

#include "plugin/analysis/effects.h"

namespace gpuld {

Survey survey;

bool is_local(tree scalar) {
  return auto_var_in_fn_p(scalar, current_function_decl) && !is_by_reference(scalar) && !survey.escaped.count(scalar) &&
         !(VAR_P(scalar) && DECL_HAS_VALUE_EXPR_P(scalar)) && !TREE_THIS_VOLATILE(scalar);
}

tree mapped_scalar(tree clause) {
  static const gomp_map_kind of_pointers[] = {GOMP_MAP_POINTER,
                                              GOMP_MAP_ALWAYS_POINTER,
                                              GOMP_MAP_FIRSTPRIVATE_POINTER,
                                              GOMP_MAP_FIRSTPRIVATE_REFERENCE,
                                              GOMP_MAP_FORCE_DEVICEPTR,
                                              GOMP_MAP_ATTACH,
                                              GOMP_MAP_DETACH,
                                              GOMP_MAP_FORCE_DETACH,
                                              GOMP_MAP_ATTACH_DETACH};
  if (OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_MAP ||
      std::any_of(std::begin(of_pointers), std::end(of_pointers), [&](auto kind) { return is_map(clause, kind); }))
    return NULL_TREE;
  tree object = OMP_CLAUSE_DECL(clause);
  if (TREE_CODE(object) == MEM_REF && integer_zerop(TREE_OPERAND(object, 1))) // C++ maps a reference's target so
    return is_by_reference(TREE_OPERAND(object, 0)) ? TREE_OPERAND(object, 0) : NULL_TREE;
  return is_by_reference(object) ? object : scalar_of(object);
}

namespace {

class Surveyor {
public:
  explicit Surveyor(tree surveyed) : function(surveyed) {
    walk(DECL_SAVED_TREE(function));
    for (tree pointer : allocated)
      if (!aimed.count(pointer) && !survey.escaped.count(pointer) && !survey.passed.count(pointer))
        survey.allocations.insert(pointer);
  }

private:
  tree function;
  Variables allocated, aimed;
  bool in_loop = false, in_region = false;

  void walk(tree code) {
    each_node(&code, [&](tree *node) { return visit(*node); });
  }

  void note_value(tree scalar) {
    if (!in_loop)
      survey.set_outside_loops.insert(scalar);
  }

  void note_assignment(tree target, tree value) {
    tree scalar = scalar_of(target);
    if (!scalar)
      return;
    note_value(scalar);
    if (!POINTER_TYPE_P(TREE_TYPE(target)))
      return;
    survey.assigned.insert(scalar);
    if (in_region)
      survey.written_in_regions.insert(scalar);
    bool own = value && allocates(value) && VAR_P(scalar) && auto_var_in_fn_p(scalar, function) && !in_region;
    if (!value || !integer_zerop(value))
      (own ? allocated : aimed).insert(scalar);
  }

  // Fortran may not keep the address of an argument, and a constant reference is no way to change one.
  void visit_call(tree call) {
    tree callee = get_callee_fndecl(call);
    std::string name = callee && DECL_NAME(callee) ? IDENTIFIER_POINTER(DECL_NAME(callee)) : "";
    walk(CALL_EXPR_FN(call));
    for (int index = 0; index < call_expr_nargs(call); index++) {
      tree argument = CALL_EXPR_ARG(call, index), bare = without_conversions(argument), type = TREE_TYPE(argument);
      tree scalar = TREE_CODE(bare) == ADDR_EXPR ? scalar_of(TREE_OPERAND(bare, 0))
                    : is_by_reference(bare)      ? bare
                                                 : NULL_TREE;
      if (!scalar) {
        walk(argument);
        continue;
      }
      note_value(scalar);
      if (startswith(name.c_str(), "acc_") && index == 0)
        survey.mapped.insert(scalar);
      bool constant = TREE_CODE(type) == REFERENCE_TYPE && TYPE_READONLY(TREE_TYPE(type));
      if (!in_region && !constant && !startswith(name.c_str(), "_gfortran_"))
        (lang_GNU_Fortran() ? survey.passed : survey.escaped).insert(scalar);
    }
  }

  void note_clauses(tree clauses) {
    for (tree clause = clauses; clause; clause = OMP_CLAUSE_CHAIN(clause))
      if (tree scalar = mapped_scalar(clause))
        survey.mapped.insert(scalar);
  }

  // The host's copy of what a queued region computes is stale until the queue is waited for.
  void note_queued(tree construct) {
    if (!omp_find_clause(OMP_CLAUSES(construct), OMP_CLAUSE_ASYNC))
      return;
    for (tree clause = OMP_CLAUSES(construct); clause; clause = OMP_CLAUSE_CHAIN(clause)) {
      tree scalar = OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_REDUCTION ? OMP_CLAUSE_DECL(clause) : mapped_scalar(clause);
      if (scalar && DECL_P(scalar))
        survey.mapped.insert(scalar);
    }
  }

  bool walk_inside(tree construct, bool &flag) {
    bool outer = flag;
    flag = true;
    for (int index = 0; index < TREE_OPERAND_LENGTH(construct); index++)
      walk(TREE_OPERAND(construct, index));
    flag = outer;
    return false;
  }

  bool visit(tree node) {
    switch (TREE_CODE(node)) {
    case VAR_DECL:
    case PARM_DECL:
      if (!is_global_var(node) && DECL_CONTEXT(node) && DECL_CONTEXT(node) != function)
        survey.escaped.insert(node);
      break;
    case BIND_EXPR:
      for (tree variable = BIND_EXPR_VARS(node); variable; variable = DECL_CHAIN(variable))
        if (VAR_P(variable) && DECL_INITIAL(variable))
          note_assignment(variable, DECL_INITIAL(variable));
      break;
    case MODIFY_EXPR:
    case INIT_EXPR:
      note_assignment(TREE_OPERAND(node, 0), TREE_OPERAND(node, 1));
      break;
    case PREINCREMENT_EXPR:
    case PREDECREMENT_EXPR:
    case POSTINCREMENT_EXPR:
    case POSTDECREMENT_EXPR:
      note_assignment(TREE_OPERAND(node, 0), NULL_TREE);
      break;
    case ADDR_EXPR:
      if (tree scalar = scalar_of(TREE_OPERAND(node, 0)))
        survey.escaped.insert(scalar);
      break;
    case CALL_EXPR:
      visit_call(node);
      return false;
    case OACC_ENTER_DATA:
    case OACC_UPDATE:
    case OACC_DECLARE:
      note_clauses(OMP_STANDALONE_CLAUSES(node));
      break;
    case OACC_KERNELS:
      note_queued(node);
      return walk_inside(node, in_region);
    case OACC_PARALLEL:
    case OACC_SERIAL:
      note_queued(node);
      break;
    case OACC_LOOP:
      return walk_inside(node, in_loop);
    default:
      break;
    }
    return true;
  }
};

} // namespace

void take_survey() {
  cgraph_node *node;
  FOR_EACH_FUNCTION (node)
    Surveyor{node->decl};
}

} // namespace gpuld
