// Gimplification turns `d%v` into `*_48`, and mixes the compiler's clauses with the user's. So clauses are named
// before it: the user's on GENERIC, and the compiler's in the language hook that completes each one.
#include "plugin/model/origins.h"

namespace gpuld {

// `gimplified` accepts a temporary, such as `d.39`, for the variable that it is named after.
static std::string variable_name(tree variable, bool gimplified) {
  variable = lang_hooks.decls.omp_report_decl(variable);
  if (!DECL_NAME(variable))
    return "";
  std::string name = IDENTIFIER_POINTER(DECL_NAME(variable));
  size_t dot = name.find('.');
  return dot == std::string::npos || gimplified ? name.substr(0, dot) : "";
}

static std::string source_name(tree expression, bool gimplified);

static bool is_pointer_dereference(tree object) {
  return (TREE_CODE(object) == INDIRECT_REF || TREE_CODE(object) == MEM_REF) &&
         TREE_CODE(TREE_TYPE(TREE_OPERAND(object, 0))) == POINTER_TYPE;
}

static std::string member_name(tree reference, bool gimplified) {
  tree object = TREE_OPERAND(reference, 0), field = TREE_OPERAND(reference, 1);
  std::string owner = source_name(object, gimplified);
  if (owner.empty() || is_descriptor(object))
    return owner;
  std::string member = DECL_NAME(field) ? IDENTIFIER_POINTER(DECL_NAME(field)) : "";
  if (lang_GNU_Fortran())
    return member == "_data" ? owner : owner + "%" + member;
  if (TREE_CODE(object) == ARRAY_REF)
    owner += "[]";
  // A base class or an anonymous member has no name to add.
  while (TREE_CODE(object) == COMPONENT_REF && !DECL_NAME(TREE_OPERAND(object, 1)))
    object = TREE_OPERAND(object, 0);
  return member.empty() ? owner : owner + (is_pointer_dereference(object) ? "->" : ".") + member;
}

static std::string source_name(tree expression, bool gimplified) {
  switch (TREE_CODE(expression)) {
  case VAR_DECL:
  case PARM_DECL:
  case RESULT_DECL:
    return variable_name(expression, gimplified);
  case SSA_NAME: {
    std::string name = SSA_NAME_IDENTIFIER(expression) ? IDENTIFIER_POINTER(SSA_NAME_IDENTIFIER(expression)) : "";
    return name.substr(0, name.find('.'));
  }
  case COMPONENT_REF:
    return member_name(expression, gimplified);
  case COMPOUND_EXPR:
    return source_name(TREE_OPERAND(expression, 1), gimplified);
  case ADDR_EXPR:
  case ARRAY_REF:
  case CONVERT_EXPR:
  case INDIRECT_REF:
  case MEM_REF:
  case NON_LVALUE_EXPR:
  case NOP_EXPR:
  case POINTER_PLUS_EXPR:
  case SAVE_EXPR:
  case VIEW_CONVERT_EXPR:
    return source_name(TREE_OPERAND(expression, 0), gimplified);
  default:
    return "";
  }
}

std::string expression_name(tree expression) {
  return source_name(expression, false);
}

bool is_follower(tree clause) {
  static const gomp_map_kind kinds[] = {GOMP_MAP_POINTER,
                                        GOMP_MAP_TO_PSET,
                                        GOMP_MAP_ALWAYS_POINTER,
                                        GOMP_MAP_ATTACH_DETACH,
                                        GOMP_MAP_FIRSTPRIVATE_POINTER,
                                        GOMP_MAP_FIRSTPRIVATE_REFERENCE};
  return clause && std::any_of(std::begin(kinds), std::end(kinds), [&](auto kind) { return is_map(clause, kind); });
}

// A Fortran section, or an optional dummy, is mapped through temporaries: then only its followers have its name.
std::string clause_name(tree clause) {
  std::string name = source_name(OMP_CLAUSE_DECL(clause), false);
  return name.empty() && is_follower(OMP_CLAUSE_CHAIN(clause)) ? clause_name(OMP_CLAUSE_CHAIN(clause)) : name;
}

bool names_data(tree clause) {
  static const omp_clause_code codes[] = {
      OMP_CLAUSE_MAP,           OMP_CLAUSE_FIRSTPRIVATE,   OMP_CLAUSE_TO,
      OMP_CLAUSE_FROM,          OMP_CLAUSE_USE_DEVICE_PTR, OMP_CLAUSE_USE_DEVICE_ADDR,
      OMP_CLAUSE_IS_DEVICE_PTR, OMP_CLAUSE_HAS_DEVICE_ADDR};
  return std::find(std::begin(codes), std::end(codes), OMP_CLAUSE_CODE(clause)) != std::end(codes);
}

void note_explicit_clauses(tree clauses) {
  for (tree clause = clauses; clause; clause = OMP_CLAUSE_CHAIN(clause))
    if (names_data(clause))
      unit.origins.insert({keep(clause), {clause_name(clause), is_inferred(clause)}});
}

static void (*language_finish_clause)(tree, gimple_seq *, bool);
static ClauseCompleter *complete_clause;

static void finish_clause(tree clause, gimple_seq *before, bool openacc) {
  if (!names_data(clause)) {
    language_finish_clause(clause, before, openacc);
    return;
  }
  Origin origin = {clause_name(clause), true};
  tree end = OMP_CLAUSE_CHAIN(clause), variable = OMP_CLAUSE_DECL(clause);
  language_finish_clause(clause, before, openacc);
  complete_clause(clause, variable, before);
  for (; clause && clause != end; clause = OMP_CLAUSE_CHAIN(clause))
    unit.origins.insert({keep(clause), origin});
}

void watch_implicit_clauses(ClauseCompleter *complete) {
  complete_clause = complete;
  language_finish_clause = lang_hooks.decls.omp_finish_clause;
  lang_hooks.decls.omp_finish_clause = finish_clause;
}

// The clauses that were never noted are those that the gimplifier derives from another, such as GOMP_MAP_STRUCT.
Origin origin_of(tree clause) {
  auto noted = unit.origins.find(clause);
  if (noted == unit.origins.end())
    return {source_name(OMP_CLAUSE_DECL(clause), true), false};
  bool named_by_reduction = OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_MAP && OMP_CLAUSE_MAP_IN_REDUCTION(clause);
  return {noted->second.name, noted->second.implicit && !named_by_reduction, noted->second.is_counted};
}

} // namespace gpuld
