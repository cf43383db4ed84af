// There are two ways to do without the clause:
//
//  - By scalars, for a few elements. Each gets a scalar reduction of its own. An iteration works on a local array that
//    it fills from the scalars and gives back to them, and after the loop they are combined with the real array.
//  - In place, for an array in device memory. Each update gets a private copy of its own: a read gives the operator's
//    identity, and an assignment combines its value with the element atomically.
//
// A large array that is private to a gang or thread allows neither, so its loop runs in order, with a warning.
#include "plugin/lower/array_reductions.h"

#include "plugin/analysis/elements.h"
#include "plugin/model/hints.h"
#include "plugin/order.h"
#include "plugin/reductions.h"

#include "omp-low.h"

namespace gpuld {

// Scalars cost registers, and atomic updates of a few elements queue up.
enum { PREFERRED_SCALAR_LIMIT = 16, SCALAR_LIMIT = 64 };

namespace {

struct Reduction {
  tree clause, variable, element;
  tree_code code;
  tree first;          // the address of a section; null for a whole array
  HOST_WIDE_INT count; // 0 when it is not a constant
};

// Where the walk is.
struct Place {
  tree function, construct;
  bool in_loop;
  std::set<tree> privates;
};

} // namespace

// False for any clause but a reduction on an array.
static bool read_reduction(tree clause, Reduction *reduction) {
  if (OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_REDUCTION)
    return false;
  tree object = OMP_CLAUSE_DECL(clause), variable = root_of(object), first = NULL_TREE, type;
  if (TREE_CODE(object) == MEM_REF) {
    type = TREE_TYPE(object);
    first = fold_build_pointer_plus(fold_convert(ptr_type_node, TREE_OPERAND(object, 0)), TREE_OPERAND(object, 1));
  } else if (lang_hooks.decls.omp_array_data(object, true)) {
    tree descriptor = POINTER_TYPE_P(TREE_TYPE(object)) ? TREE_TYPE(TREE_TYPE(object)) : TREE_TYPE(object);
    type = TREE_CODE(descriptor) == RECORD_TYPE ? build_array_type(void_type_node, NULL_TREE) : descriptor;
  } else if (!(type = array_type_of(object))) {
    return false;
  }
  tree element = TYPE_MAIN_VARIANT(strip_array_types(type));
  HOST_WIDE_INT size = int_size_in_bytes(type), each = int_size_in_bytes(element);
  tree_code code = OMP_CLAUSE_REDUCTION_CODE(clause);
  *reduction = {
      clause, variable, element, code == MINUS_EXPR ? PLUS_EXPR : code, first, size > 0 && each > 0 ? size / each : 0};
  return true;
}

static tree find_reduction(tree node, tree variable) {
  for (tree clause = *clauses_of(node); clause; clause = OMP_CLAUSE_CHAIN(clause))
    if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_REDUCTION && root_of(OMP_CLAUSE_DECL(clause)) == variable)
      return clause;
  return NULL_TREE;
}

static bool is_logical(tree_code code) {
  return code == TRUTH_ANDIF_EXPR || code == TRUTH_ORIF_EXPR;
}

static tree truth_of(tree value) {
  return fold_build2(NE_EXPR, boolean_type_node, value, build_zero_cst(TREE_TYPE(value)));
}

static tree combined(tree_code code, tree total, tree part) {
  tree type = TREE_TYPE(part);
  if (!is_logical(code) && code != EQ_EXPR && code != NE_EXPR)
    return build2(code, type, total, part);
  tree truth = build2(code, boolean_type_node, truth_of(total), truth_of(part));
  return build3(COND_EXPR, type, truth, build_one_cst(type), build_zero_cst(type));
}

// `address` and `part` are variables.
static void combine_atomically(Scope &scope, tree_code code, tree address, tree part) {
  tree type = TREE_TYPE(part);
  if (is_logical(code)) {
    bool any = code == TRUTH_ORIF_EXPR;
    tree store =
        build2(MODIFY_EXPR, void_type_node, object_at(address, type), any ? build_one_cst(type) : build_zero_cst(type));
    scope.add(build3(COND_EXPR, void_type_node, truth_of(part), any ? store : void_node, any ? void_node : store));
  } else if (TREE_CODE(type) == COMPLEX_TYPE && code == PLUS_EXPR) {
    tree half = TREE_TYPE(type), second = fold_build_pointer_plus(address, TYPE_SIZE_UNIT(half));
    combine_atomically(scope, code, address, scope.define("part", build1(REALPART_EXPR, half, part)));
    combine_atomically(scope, code, scope.define("total", second),
                       scope.define("part", build1(IMAGPART_EXPR, half, part)));
  } else if (tree function = reduction_combiner("gpuld_reduce_", code, type)) {
    tree operand = TREE_VALUE(TREE_CHAIN(TYPE_ARG_TYPES(TREE_TYPE(function))));
    scope.add(build_call_expr(function, 2, address, fold_convert(operand, part)));
  } else {
    tree total = scope.define("total", fold_convert(build_pointer_type(type), address));
    tree update = build2(OMP_ATOMIC, void_type_node, total, combined(code, object_at(total, type), part));
    OMP_ATOMIC_MEMORY_ORDER(update) = OMP_MEMORY_ORDER_RELAXED;
    scope.add(update);
  }
}

static tree atomic_store(const Place &place, tree_code code, tree store) {
  location_t location = EXPR_LOCATION(store);
  tree target = TREE_OPERAND(store, 0), value = TREE_OPERAND(store, 1), type = TYPE_MAIN_VARIANT(TREE_TYPE(target));
  tree_code kind = TREE_CODE(store);
  if (kind != MODIFY_EXPR)
    value = build2(kind == PREINCREMENT_EXPR || kind == POSTINCREMENT_EXPR ? PLUS_EXPR : MINUS_EXPR, type,
                   omp_reduction_init_op(location, code, type), fold_convert(type, value));
  Scope scope(place.function, location);
  tree part = scope.define("part", fold_convert(type, value));
  TREE_ADDRESSABLE(root_of(target)) |= !POINTER_TYPE_P(TREE_TYPE(root_of(target)));
  combine_atomically(scope, code, scope.define("total", fold_convert(ptr_type_node, build_fold_addr_expr(target))),
                     part);
  if (VOID_TYPE_P(TREE_TYPE(store)))
    return scope.finish();
  return build2(COMPOUND_EXPR, TREE_TYPE(store), scope.finish(), build_zero_cst(TREE_TYPE(store)));
}

// The uses are in the order that puts an inner one before the store that holds it.
static void reduce_in_place(const Place &place, const Reduction &reduction, tree node, const ElementUses &uses) {
  for (tree *load : uses.loads)
    if (!CONSTANT_CLASS_P(*load))
      *load = omp_reduction_init_op(EXPR_LOCATION(node), reduction.code, TYPE_MAIN_VARIANT(TREE_TYPE(*load)));
  for (tree *store : uses.stores)
    *store = atomic_store(place, reduction.code, *store);
  each_node(&OMP_BODY(node), [&](tree *inner) {
    if (TREE_CODE(*inner) != OACC_LOOP)
      return true;
    if (find_private(OMP_FOR_CLAUSES(*inner), reduction.variable))
      return false;
    if (tree clause = find_reduction(*inner, reduction.variable))
      remove_clause(*inner, clause);
    return true;
  });
}

// Gives each outermost loop in `code` that uses the array a reduction on `object`.
static void hand_to_inner_loops(tree *code, const Reduction &reduction, tree object) {
  each_node(code, [&](tree *inner) {
    if (TREE_CODE(*inner) != OACC_LOOP)
      return true;
    ElementUses uses = find_element_uses(inner, reduction.variable);
    if (tree clause = find_reduction(*inner, reduction.variable))
      remove_clause(*inner, clause);
    if (uses.escapes || !uses.stores.empty())
      OMP_CLAUSE_REDUCTION_CODE(push_clause(*inner, OMP_CLAUSE_REDUCTION, object)) = reduction.code;
    return false;
  });
}

// Inner loops name the local array in their clauses, so the code must reach it from that name.
static tree local_origin(Scope &outside, const Reduction &reduction, tree first, tree local) {
  if (!reduction.first)
    return data_address(local);
  tree distance = fold_build2(POINTER_DIFF_EXPR, ssizetype, data_address(reduction.variable), first);
  return fold_build_pointer_plus(data_address(local), outside.define("distance", distance));
}

static void reduce_by_scalars(const Place &place, const Reduction &reduction, tree *node, bool is_shared) {
  tree loop = *node, type = reduction.element;
  Scope outside(place.function, EXPR_LOCATION(loop)), iteration(place.function, EXPR_LOCATION(loop));
  tree first =
      outside.define("first", reduction.first ? unshare_expr(reduction.first) : data_address(reduction.variable));
  tree local = iteration.declare(build_array_type_nelts(type, reduction.count), "local");
  auto element = [&](size_t index) { return build4(ARRAY_REF, type, local, size_int(index), NULL_TREE, NULL_TREE); };
  std::vector<tree> parts;
  for (HOST_WIDE_INT index = 0; index < reduction.count; index++) {
    parts.push_back(outside.define("part", omp_reduction_init_op(EXPR_LOCATION(loop), reduction.code, type)));
    OMP_CLAUSE_REDUCTION_CODE(push_clause(loop, OMP_CLAUSE_REDUCTION, parts.back())) = reduction.code;
    iteration.assign(element(index), parts.back());
  }
  hand_to_inner_loops(&OMP_FOR_BODY(loop), reduction, local);
  redirect_data(&OMP_FOR_BODY(loop), reduction.variable, local_origin(outside, reduction, first, local));
  iteration.add(OMP_FOR_BODY(loop));
  outside.add(loop);
  for (size_t index = 0; index < parts.size(); index++) {
    iteration.assign(parts[index], element(index));
    tree address = fold_build_pointer_plus_hwi(first, index * int_size_in_bytes(type));
    if (is_shared)
      combine_atomically(outside, reduction.code, outside.define("total", address), parts[index]);
    else
      outside.assign(object_at(address, type), combined(reduction.code, object_at(address, type), parts[index]));
  }
  OMP_FOR_BODY(loop) = iteration.finish();
  *node = outside.finish();
}

static void run_in_order(tree loop, const Reduction &reduction) {
  warning_at(EXPR_LOCATION(loop), 0,
             "this loop runs serially: it reduces the private array %qD, whose size is not a "
             "constant of at most %d",
             reduction.variable, SCALAR_LIMIT);
  make_sequential(loop);
}

static void refuse(tree node, const Reduction &reduction, const char *reason) {
  error_at(EXPR_LOCATION(node), "the reduction on %qD is not supported: %s",
           lang_hooks.decls.omp_report_decl(reduction.variable), reason);
}

// A reduction implies `copy`. The pre-pass writes that for a section, and the defaults give it to the other arrays.
static void copy_whole_array(tree construct, const Reduction &reduction) {
  if (reduction.first || !reduction.count || POINTER_TYPE_P(TREE_TYPE(reduction.variable)))
    return;
  for (tree clause = OMP_CLAUSES(construct); clause; clause = OMP_CLAUSE_CHAIN(clause))
    if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_MAP && root_of(OMP_CLAUSE_DECL(clause)) == reduction.variable)
      return;
  TREE_ADDRESSABLE(reduction.variable) = 1;
  OMP_CLAUSE_SET_MAP_KIND(push_clause(construct, OMP_CLAUSE_MAP, reduction.variable), GOMP_MAP_TOFROM);
}

static void rewrite(const Place &place, const Reduction &reduction, tree *node) {
  tree holder = *node, variable = reduction.variable;
  bool is_loop = TREE_CODE(holder) == OACC_LOOP, is_shared = place.construct && !place.privates.count(variable);
  if (!is_loop) {
    copy_whole_array(holder, reduction);
    tree loop = only_loop(OMP_BODY(holder));
    if (loop && find_reduction(loop, variable))
      return;
  }
  if (is_loop && has_clause(holder, OMP_CLAUSE_SEQ)) {
    hand_to_inner_loops(&OMP_BODY(holder), reduction, OMP_CLAUSE_DECL(reduction.clause));
    return;
  }
  ElementUses uses = find_element_uses(&OMP_BODY(holder), variable);
  bool only_updates = uses_are_updates(uses, is_logical(reduction.code));
  bool in_place = is_shared && only_updates && !uses.escapes;
  bool prefers_in_place =
      reduction.count > PREFERRED_SCALAR_LIMIT || (place.construct && TREE_CODE(place.construct) == OACC_KERNELS);
  // Any element of a Fortran array may lie outside the section that the clause named.
  bool by_scalars = is_loop && reduction.count && reduction.count <= SCALAR_LIMIT &&
                    (only_updates || (!reduction.first && !lang_GNU_Fortran()));
  if (in_place && (prefers_in_place || !by_scalars)) {
    reduce_in_place(place, reduction, holder, uses);
  } else if (by_scalars) {
    reduce_by_scalars(place, reduction, node, is_shared);
  } else if (is_loop && !is_shared && !has_clause(holder, OMP_CLAUSE_GANG) && (place.in_loop || !place.construct)) {
    run_in_order(holder, reduction);
    hand_to_inner_loops(&OMP_BODY(holder), reduction, OMP_CLAUSE_DECL(reduction.clause));
  } else {
    refuse(holder, reduction,
           !is_shared     ? "the array is private to each gang"
           : uses.escapes ? "the array is large or of unknown size, so the loop must update its elements itself"
                          : "every use of an element must be an update of it");
  }
}

static bool is_supported(tree node, const Reduction &reduction) {
  tree type = reduction.element;
  if (reduction.variable && reduction.code != ERROR_MARK && (is_number(type) || VOID_TYPE_P(type)))
    return true;
  error_at(EXPR_LOCATION(node), "a reduction needs a variable whose elements are numbers, and a built-in operator");
  return false;
}

static void note_privates(Place &place, tree node) {
  for (tree clause = *clauses_of(node); clause; clause = OMP_CLAUSE_CHAIN(clause))
    if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_PRIVATE || OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_FIRSTPRIVATE)
      if (array_type_of(OMP_CLAUSE_DECL(clause)) || !POINTER_TYPE_P(TREE_TYPE(OMP_CLAUSE_DECL(clause))) ||
          private_sections.count(clause) || lang_GNU_Fortran())
        place.privates.insert(OMP_CLAUSE_DECL(clause));
}

static void walk(tree *code, Place place) {
  each_node(code, [&](tree *node) {
    // A pointer that the region declares outside its loops leads to memory that the gangs share.
    if (TREE_CODE(*node) == BIND_EXPR && place.construct)
      for (tree variable = BIND_EXPR_VARS(*node); variable; variable = DECL_CHAIN(variable))
        if (place.in_loop || !POINTER_TYPE_P(TREE_TYPE(variable)))
          place.privates.insert(variable);
    if (!is_compute_construct(*node) && TREE_CODE(*node) != OACC_LOOP)
      return true;
    tree holder = *node;
    Place inside = place;
    inside.construct = is_compute_construct(holder) ? holder : place.construct;
    Reduction reduction;
    for (tree clause = *clauses_of(holder); clause; clause = OMP_CLAUSE_CHAIN(clause)) {
      if (!read_reduction(clause, &reduction))
        continue;
      remove_clause(holder, clause);
      if (is_supported(holder, reduction))
        rewrite(inside, reduction, node);
      walk(node, place);
      return false;
    }
    inside.in_loop |= TREE_CODE(holder) == OACC_LOOP && !has_clause(holder, OMP_CLAUSE_SEQ);
    note_privates(inside, holder);
    walk(&OMP_BODY(holder), inside);
    return false;
  });
}

void rewrite_array_reductions(tree function) {
  walk(&DECL_SAVED_TREE(function), {function, NULL_TREE, false, {}});
}

} // namespace gpuld
