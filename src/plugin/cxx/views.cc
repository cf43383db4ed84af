// A region that uses a lambda or a container gets a copy of its bytes among its arguments, so nothing is allocated or
// copied back for it. The runtime then translates the pointers in that copy that the kernel follows (device/routes.cc).
//
// Routes do not reach into CUDA's functions, nor know every container. So the elements of one are mapped here,
// and the region starts by pointing its copy at them.
#include "plugin/cxx/views.h"

#include "plugin/cxx/containers.h"
#include "plugin/cxx/library.h"
#include "plugin/cxx/uses.h"
#include "plugin/data/declared.h"
#include "plugin/read/openmp_loops.h"

namespace gpuld {

// Calls `visit` with each pointer in an object.
template <typename Visitor> static void each_pointer_in(tree object, Visitor visit) {
  tree type = TREE_TYPE(object);
  if (POINTER_TYPE_P(type))
    visit(object);
  for (tree field = TREE_CODE(type) == RECORD_TYPE ? TYPE_FIELDS(type) : NULL_TREE; field; field = DECL_CHAIN(field))
    if (TREE_CODE(field) == FIELD_DECL)
      each_pointer_in(member_of(object, field), visit);
}

namespace {

class ViewCopier {
public:
  ViewCopier(tree edited, Scope &before) : construct(edited), scope(before), uses(OMP_BODY(edited)) {}

  bool copy(tree variable) {
    tree object = object_of(variable), type = TREE_TYPE(object), own = find_private(OMP_CLAUSES(construct), variable);
    if (!is_view(type) || uses.mutated.count(TYPE_MAIN_VARIANT(type)) || is_declared(variable) ||
        (own && (OMP_CLAUSE_CODE(own) == OMP_CLAUSE_PRIVATE || TREE_ADDRESSABLE(type))) ||
        belongs_to_region(OMP_BODY(construct), variable))
      return false;
    if (uses.resized.count(holder_of(variable)))
      error_at(EXPR_LOC_OR_LOC(uses.resized[holder_of(variable)], input_location),
               "device code cannot change the size of %qD; resize it before the region", variable);
    forget_clauses(variable);
    tree bytes =
        build_aligned_type(build_array_type_nelts(unsigned_char_type_node, int_size_in_bytes(type)), TYPE_ALIGN(type));
    tree copy = scope.declare(bytes, "copy");
    scope.assign(copy, build2(MEM_REF, bytes, take_address_of(unshare_expr(object)),
                              build_int_cst(build_pointer_type(char_type_node), 0)));
    pass(copy, variable);
    redirect_data(&OMP_BODY(construct), variable, take_address_of(copy));
    if (is_container(type) && uses.is_used(holder_of(variable)))
      map_elements(variable, object_at(take_address_of(copy), type));
    return true;
  }

private:
  tree construct;
  Scope &scope;
  MemberUses uses;

  // For OpenMP, the front end has written its own for a lambda.
  void forget_clauses(tree variable) {
    for (tree *link = &OMP_CLAUSES(construct); tree clause = *link;) {
      bool names = OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_MAP || OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_FIRSTPRIVATE;
      if (names && variable_of(OMP_CLAUSE_DECL(clause)) == variable)
        *link = OMP_CLAUSE_CHAIN(clause);
      else
        link = &OMP_CLAUSE_CHAIN(clause);
    }
  }

  void pass(tree copy, tree namesake) {
    unit.origins[keep(push_clause(construct, OMP_CLAUSE_FIRSTPRIVATE, copy))] = {name_of(namesake), false};
  }

  // Elements that hold pointers are left to the routes, which cannot follow a pointer that the kernel sets.
  void map_elements(tree variable, tree copy) {
    Elements elements = elements_of(object_of(variable));
    bool holds_pointers = false;
    each_pointer_in(build_fold_indirect_ref(elements.start), [&](tree) { holds_pointers = true; });
    if (holds_pointers)
      return;
    tree start = scope.define("data", fold_convert(TYPE_MAIN_VARIANT(TREE_TYPE(elements.start)), elements.start));
    map_through(construct, start, scope.define("bytes", elements.bytes), !elements.are_constant, name_of(variable));
    Statements code;
    each_pointer_in(copy, [&](tree pointer) {
      tree distance = scope.define("distance", fold_build2(MINUS_EXPR, sizetype, fold_convert(sizetype, pointer),
                                                           fold_convert(sizetype, start)));
      pass(distance, variable);
      code.push_back(assign(unshare_expr(pointer), fold_build_pointer_plus(start, distance)));
    });
    tree *body = &OMP_BODY(construct);
    body = TREE_CODE(*body) == BIND_EXPR ? &BIND_EXPR_BODY(*body) : body;
    code.push_back(*body);
    *body = sequence(code);
  }
};

} // namespace

// For OpenMP the front end maps `*this` if the region uses a member. It may now reach them all in other ways.
static void mend_this(tree construct) {
  for (tree clause = OMP_CLAUSES(construct); clause && OMP_CLAUSE_CHAIN(clause); clause = OMP_CLAUSE_CHAIN(clause)) {
    tree next = OMP_CLAUSE_CHAIN(clause);
    tree pointer = is_map(next, GOMP_MAP_FIRSTPRIVATE_POINTER) ? OMP_CLAUSE_DECL(next) : NULL_TREE;
    if (!pointer || !CONVERT_EXPR_P(pointer) || !is_map(clause, GOMP_MAP_TOFROM) || name_of(pointer) != "this")
      continue;
    if (!MemberUses(OMP_BODY(construct)).is_used(variable_of(pointer))) {
      remove_clause(construct, next);
      remove_clause(construct, clause);
    } else if (TREE_CODE(without_conversions(pointer)) == PARM_DECL) {
      // Behind a conversion GCC misses it and adds a second item, and no route follows a pointer that two items set.
      OMP_CLAUSE_DECL(next) = without_conversions(pointer);
    }
  }
}

// The front end maps a lambda that the region calls, even if a clause does, and GCC then crashes on the two.
static void map_lambdas_once(tree construct) {
  std::map<tree, tree> firsts;
  for (tree clause = OMP_CLAUSES(construct); clause; clause = OMP_CLAUSE_CHAIN(clause)) {
    tree item = OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_MAP ? OMP_CLAUSE_DECL(clause) : NULL_TREE;
    if (!item || !DECL_P(item) || !is_closure(TREE_TYPE(item)) || firsts.emplace(item, clause).second)
      continue;
    OMP_CLAUSE_SET_MAP_KIND(firsts[item], OMP_CLAUSE_MAP_KIND(firsts[item]) | OMP_CLAUSE_MAP_KIND(clause));
    remove_clause(construct, clause);
  }
}

// The clauses of OpenMP's inner constructs may name the variables, unless those have been read.
void copy_views(tree function) {
  if (!lang_GNU_CXX())
    return;
  each_compute_construct(&DECL_SAVED_TREE(function), {}, [&](tree *slot, const std::vector<tree> &) {
    tree construct = *slot;
    input_location = EXPR_LOCATION(construct);
    mend_this(construct);
    if (TREE_CODE(construct) == OMP_TARGET && !is_read_target(construct))
      return map_lambdas_once(construct);
    Variables variables;
    each_source_node(&OMP_BODY(construct), [&](tree *node) {
      if ((VAR_P(*node) || TREE_CODE(*node) == PARM_DECL) && DECL_NAME(*node))
        variables.insert(*node);
      return true;
    });
    Scope scope(function, input_location);
    ViewCopier copier(construct, scope);
    if (std::count_if(variables.begin(), variables.end(), [&](tree variable) { return copier.copy(variable); })) {
      scope.add(construct);
      *slot = scope.finish();
    }
  });
}

} // namespace gpuld
