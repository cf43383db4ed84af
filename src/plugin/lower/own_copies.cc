// The construct gets the original's bytes, whose pointers the routes follow, and its code becomes
//
//     { T own; construct(own, original); code, with own for the variable; destroy(own); }
//
// A loop does so in each iteration.
#include "plugin/lower/own_copies.h"

#include "plugin/analysis/heap_writes.h"
#include "plugin/analysis/owners.h"
#include "plugin/cxx/library.h"
#include "plugin/data/dynamic.h"
#include "plugin/gcc/places.h"
#include "plugin/model/origins.h"

namespace gpuld {

static void refuse(tree directive, tree variable, const char *fix) {
  error_at(EXPR_LOCATION(directive), "gpuld cannot give this private %qs its own copy of the data that it owns; %s",
           name_of(variable).c_str(), fix);
}

static bool copies_by_default(tree clauses) {
  for (tree clause = clauses; (clause = omp_find_clause(clause, OMP_CLAUSE_DEFAULTMAP));
       clause = OMP_CLAUSE_CHAIN(clause)) {
    int category = OMP_CLAUSE_DEFAULTMAP_CATEGORY(clause);
    if (OMP_CLAUSE_DEFAULTMAP_BEHAVIOR(clause) == OMP_CLAUSE_DEFAULTMAP_FIRSTPRIVATE &&
        category != OMP_CLAUSE_DEFAULTMAP_CATEGORY_SCALAR && category != OMP_CLAUSE_DEFAULTMAP_CATEGORY_POINTER &&
        category != OMP_CLAUSE_DEFAULTMAP_CATEGORY_ALLOCATABLE)
      return true;
  }
  return false;
}

// The front end has not looked up their constructors.
static void refuse_implicit_owners(tree target) {
  Variables seen;
  any_node(OMP_BODY(target), [&](tree node) {
    if ((!VAR_P(node) && TREE_CODE(node) != PARM_DECL) || !seen.insert(node).second ||
        mentions(OMP_CLAUSES(target), node) || declares(OMP_BODY(target), node) || is_declared(node))
      return false;
    tree type = strip_array_types(TREE_TYPE(owner_in(node)));
    if ((lang_GNU_Fortran() ? has_allocatable_members(type) : TREE_ADDRESSABLE(type)) &&
        may_write_beyond(OMP_BODY(target), node))
      refuse(target, node, "name it in a `firstprivate` clause");
    return false;
  });
}

static void use_own_copy(tree *code, tree clause, tree original) {
  tree variable = OMP_CLAUSE_DECL(clause), scope = new_scope({});
  tree own = declare(scope, new_variable(TREE_TYPE(original), variable)), name = own;
  TREE_ADDRESSABLE(own) = 1;
  Statements steps = {OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_PRIVATE
                          ? lang_hooks.decls.omp_clause_default_ctor(clause, own, original)
                          : lang_hooks.decls.omp_clause_copy_ctor(clause, own, original)};
  if (owner_in(variable) != variable)
    name = hold(scope, steps, fold_convert(TREE_TYPE(variable), build_fold_addr_expr(own)));
  mark_own_copy(own);
  mark_own_copy(name);
  unshare_references(code);
  each_source_node(code, [&](tree *node) {
    if (TREE_CODE(*node) == ADDR_EXPR && variable_of(*node) == variable)
      TREE_CONSTANT(*node) = 0;
    *node = *node == variable ? name : *node;
    return true;
  });
  tree *body = TREE_CODE(*code) == BIND_EXPR ? &BIND_EXPR_BODY(*code) : code;
  steps.push_back(*body);
  if (tree end = lang_hooks.decls.omp_clause_dtor(clause, own))
    steps.push_back(end);
  BIND_EXPR_BODY(scope) = sequence(steps);
  *body = sequence({scope});
}

namespace {

class OwnerCopier {
public:
  OwnerCopier(tree edited, Scope &before) : construct(edited), scope(before) {}

  bool has_changed = false;

  // From the inside out, so that an outer copy is made only for the code that is left.
  void visit(tree directive) {
    each_source_node(&OMP_BODY(directive), [&](tree *node) {
      if (TREE_CODE(*node) != OACC_LOOP)
        return true;
      visit(*node);
      return false;
    });
    for (tree *link = &OMP_CLAUSES(directive); tree clause = *link;)
      if (copy(directive, clause))
        *link = OMP_CLAUSE_CHAIN(clause);
      else
        link = &OMP_CLAUSE_CHAIN(clause);
    for (tree clause : std::exchange(added, {}))
      OMP_CLAUSE_CHAIN(clause) = std::exchange(OMP_CLAUSES(construct), clause);
  }

private:
  tree construct;
  Scope &scope;
  Statements added;

  // Returns whether the clause is no longer needed.
  bool copy(tree directive, tree clause) {
    bool is_private = OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_PRIVATE;
    if ((!is_private && OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_FIRSTPRIVATE) || !DECL_P(OMP_CLAUSE_DECL(clause)))
      return false;
    tree variable = OMP_CLAUSE_DECL(clause), object = owner_in(variable), *code = &OMP_BODY(directive);
    // GCC crashes where it would copy the bytes of such a class through a reference.
    bool needs_model =
        is_private ? !declares(construct, variable)
                   : is_compute_construct(directive) && object != variable && TREE_ADDRESSABLE(TREE_TYPE(object));
    if (!needs_own_data(directive, clause)) {
      if (!is_private && needs_model && !is_container(TREE_TYPE(object))) // which needs no clause
        redirect_data(code, variable, build_fold_addr_expr(model_of(object)));
      return !is_private && needs_model;
    }
    bool is_plain =
        int_size_in_bytes(TREE_TYPE(object)) > 0 &&
        (!lang_GNU_Fortran() || (!is_descriptor(object) && !is_class_container(TREE_TYPE(object)) &&
                                 TREE_CODE(TREE_TYPE(variable)) != POINTER_TYPE && !POINTER_TYPE_P(TREE_TYPE(object))));
    tree elements = lang_GNU_CXX() ? find_member(object, "_M_start") : NULL_TREE;
    if (elements && POINTER_TYPE_P(TREE_TYPE(elements)) && TREE_ADDRESSABLE(TREE_TYPE(TREE_TYPE(elements))))
      refuse(directive, variable, "use a vector of plain elements"); // the routes lose their way in its constructor
    else if (!is_plain)
      refuse(directive, variable,
             "copy it to a variable of fixed shape that is not allocatable, optional or polymorphic");
    else if (any_node(*code, [](tree node) { return TREE_CODE(node) == OMP_TEAMS; }))
      refuse(directive, variable, "put the clause on `teams`");
    if (!is_plain || seen_error())
      return false;
    use_own_copy(code, clause, needs_model ? model_of(object) : object);
    return is_private || needs_model;
  }

  // The original itself may be present, or be shared elsewhere in the region.
  tree model_of(tree object) {
    tree type = TREE_TYPE(object);
    tree bytes =
        build_aligned_type(build_array_type_nelts(unsigned_char_type_node, int_size_in_bytes(type)), TYPE_ALIGN(type));
    tree model = scope.declare(bytes, "model");
    scope.assign(model, build2(MEM_REF, bytes, take_address_of(unshare_expr(object)),
                               build_int_cst(build_pointer_type(char_type_node), 0)));
    added.push_back(build_omp_clause(EXPR_LOCATION(construct), OMP_CLAUSE_FIRSTPRIVATE));
    OMP_CLAUSE_DECL(added.back()) = model;
    unit.origins.insert({keep(added.back()), {name_of(object), true}});
    has_changed = true;
    return object_at(take_address_of(model), type);
  }
};

} // namespace

void copy_private_owners(tree function) {
  each_compute_construct(&DECL_SAVED_TREE(function), {}, [&](tree *construct, const std::vector<tree> &) {
    input_location = EXPR_LOCATION(*construct);
    if (copies_by_default(OMP_CLAUSES(*construct)))
      refuse_implicit_owners(*construct);
    Scope scope(function, input_location);
    OwnerCopier copier(*construct, scope);
    copier.visit(*construct);
    if (copier.has_changed)
      scope.enclose(construct);
  });
}

} // namespace gpuld
