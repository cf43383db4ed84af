// There are two ways:
//
//  - By copies. Each group that runs iterations has its own array, which starts as the operator's identity. Afterwards
//    the copies meet element by element. This suits any code, and is quick for a few elements.
//  - By updates, if the code does nothing else with the array. A read gives the identity, and an assignment combines
//    its value atomically with the element: that of the gang's own copy, if that fits in shared memory.
//
// An element that is still the identity is left alone, so one that is not mapped is never touched.
#include "plugin/lower/array_reductions.h"

#include "format/kernels.h"
#include "plugin/analysis/elements.h"
#include "plugin/cxx/library.h"
#include "plugin/data/allocatables.h"
#include "plugin/data/bounds.h"
#include "plugin/data/clauses.h"
#include "plugin/gcc/places.h"
#include "plugin/lower/privates.h"
#include "plugin/lower/totals.h"
#include "plugin/model/hints.h"

namespace gpuld {

// Copies cost registers, and atomic updates of a few elements queue up.
constexpr HOST_WIDE_INT MOST_COPIED_ELEMENTS = 16;
constexpr HOST_WIDE_INT LARGEST_GANG_COPY = 16 << 10;

static tree reduced_variable(tree clause) {
  return OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_REDUCTION ? variable_of(OMP_CLAUSE_DECL(clause)) : NULL_TREE;
}

static tree find_reduction(tree clauses, tree variable) {
  while (clauses && reduced_variable(clauses) != variable)
    clauses = OMP_CLAUSE_CHAIN(clauses);
  return clauses;
}

// A descriptor's data has no type until the code converts it.
static tree element_type_of(tree array) {
  tree element = NULL_TREE;
  any_node(DECL_SAVED_TREE(current_function_decl), [&](tree node) {
    tree target = CONVERT_EXPR_P(node) && POINTER_TYPE_P(TREE_TYPE(node)) ? TREE_TYPE(TREE_TYPE(node)) : NULL_TREE;
    if (target && TREE_CODE(target) == ARRAY_TYPE && is_field(without_conversions(node), "data") &&
        variable_of(node) == array)
      element = TREE_TYPE(target);
    return element;
  });
  return element;
}

// Calls `visit` on the parallel loops in the code that are in no other, and that see the variable.
template <typename Visitor> static void each_parallel_loop(tree code, tree variable, Visitor visit) {
  each_node(&code, [&](tree *node) {
    if (!Construct::is_counted(*node))
      return true;
    if (find_private(OMP_FOR_CLAUSES(*node), variable))
      return false;
    if (Construct::loops[*node].levels)
      visit(*node);
    return !Construct::loops[*node].levels;
  });
}

namespace {

class ArrayReduction {
public:
  ArrayReduction(Lowering &all, Holder &own, tree named)
      : lowering(all), holder(own), clause(named), variable(reduced_variable(named)) {
    tree object = OMP_CLAUSE_DECL(clause);
    is_section = TREE_CODE(object) == MEM_REF;
    if (!variable)
      return;
    if (is_section) {
      type = TREE_TYPE(object);
      first = fold_build_pointer_plus(fold_convert(ptr_type_node, TREE_OPERAND(object, 0)), TREE_OPERAND(object, 1));
    } else if (descriptor_type_of(variable)) {
      Range range = range_of_variable(variable, GOMP_MAP_ALLOC);
      element = element_type_of(variable);
      first = range.address, size = range.size;
    } else {
      type = POINTER_TYPE_P(TREE_TYPE(variable)) ? TREE_TYPE(TREE_TYPE(variable)) : TREE_TYPE(variable);
      first = POINTER_TYPE_P(TREE_TYPE(variable)) ? variable : build_fold_addr_expr(variable);
    }
    if (type)
      element = strip_array_types(type), size = TYPE_SIZE_UNIT(type);
    if (element && is_standard_class(element, "complex"))
      element = TREE_TYPE(find_member(build0(ERROR_MARK, element), "_M_value"));
    element = element ? TYPE_MAIN_VARIANT(element) : void_type_node;
    code = combining_operator(clause, element);
  }

  void lower(std::vector<Redirection> &redirections) {
    bool is_serial = !holder.levels || lowering.construct.kind == Construct::SERIAL;
    if (is_serial && variable && is_scalar_allocatable(variable)) // data/indirect.cc has bound all others
      return;
    if (!variable || code == ERROR_MARK || !is_number(element)) {
      error_at(input_location, "a reduction needs a variable whose elements are numbers, and a built-in operator");
      return;
    }
    if (is_serial || (lowering.is_whole(holder) && is_only_in_loops())) {
      hand_to_inner_loops();
      return;
    }
    TREE_ADDRESSABLE(variable) |= !POINTER_TYPE_P(TREE_TYPE(variable));
    ElementUses uses = find_element_uses(holder.code, variable);
    bool only_updates = uses_are_updates(uses, is_logical(code)) && !uses.escapes, has_inner = false;
    each_parallel_loop(*holder.code, variable, [&](tree loop) { has_inner |= mentions(body_of(loop), variable); });
    bool is_small = constant_size() >= 0 && constant_size() <= MOST_COPIED_ELEMENTS * int_size_in_bytes(element);
    if (only_updates && (!is_small || (is_section && has_inner)))
      by_updates(uses);
    else if (!size || (names_part(clause) && !uses_are_updates(uses, is_logical(code))))
      error_at(input_location, "the reduction on %qD is not supported: each use of this section must update an element",
               lang_hooks.decls.omp_report_decl(variable));
    else
      by_copies(is_section && !uses.escapes && !has_inner ? &uses : nullptr, redirections);
  }

private:
  Lowering &lowering;
  Holder &holder;
  tree clause, variable;
  bool is_section;
  tree type = NULL_TREE, element = NULL_TREE, first = NULL_TREE, size = NULL_TREE;
  tree_code code = ERROR_MARK;

  HOST_WIDE_INT constant_size() const { return size && tree_fits_shwi_p(size) ? tree_to_shwi(size) : -1; }

  bool is_only_in_loops() const {
    bool only = true;
    each_node(holder.code, [&](tree *node) {
      only &= *node != variable;
      return !Construct::is_counted(*node) || !Construct::loops[*node].levels;
    });
    return only;
  }

  // A loop that gpuld has proved independent has no two iterations that meet in an element.
  void hand_to_inner_loops() const {
    each_parallel_loop(*holder.code, variable, [&](tree loop) {
      ElementUses uses = find_element_uses(&body_of(loop), variable);
      bool updates = uses.escapes || (!uses.stores.empty() && uses_are_updates(uses, is_logical(code)));
      bool must = lowering.is_whole(holder) && is_only_in_loops() && mentions(body_of(loop), variable);
      if ((must || (updates && Construct::loops[loop].independent)) &&
          !find_reduction(OMP_FOR_CLAUSES(loop), variable)) {
        tree copy = copy_node(clause);
        OMP_CLAUSE_CHAIN(copy) = std::exchange(OMP_FOR_CLAUSES(loop), copy);
      }
    });
  }

  // Holds the array's bounds in variables.
  void measure(tree scope, Statements &out) {
    first = hold(scope, out, fold_convert(ptr_type_node, without_saves(first)));
    size = size ? hold(scope, out, fold_convert(sizetype, size_if_present(variable, without_saves(size)))) : NULL_TREE;
  }

  tree offset_of(tree address) const {
    return fold_convert(sizetype, build2(POINTER_DIFF_EXPR, ssizetype, fold_convert(ptr_type_node, address), first));
  }

  tree is_inside(tree address) const { return build2(LT_EXPR, boolean_type_node, offset_of(address), size); }

  // A loop whose body `fill(scope, offset)` returns, for each element. `mode` is that of the code around it.
  template <typename Filler> tree each_element(Mode mode, Filler fill) const {
    tree counter = new_variable(count_type()), body = new_scope({}), width = TYPE_SIZE_UNIT(element);
    BIND_EXPR_BODY(body) = sequence(fill(body, fold_convert(sizetype, count_arithmetic(MULT_EXPR, counter, width))));
    tree loop = new_loop(counter, count_arithmetic(EXACT_DIV_EXPR, size, width), body, input_location);
    Construct::loops[loop].levels = mode == MODE_THREAD ? 0 : unsigned{LEVEL_VECTOR};
    return loop;
  }

  tree element_at(tree address, tree offset) const {
    return object_at(fold_build_pointer_plus(unshare_expr(address), unshare_expr(offset)), element);
  }

  tree clear(tree copy, Mode mode) const {
    return each_element(mode, [&](tree, tree offset) {
      return Statements{assign(element_at(copy, offset), identity_of(code, element))};
    });
  }

  tree add_to_original(tree scope, tree offset, tree part) const {
    Statements update;
    tree address = hold(scope, update, fold_build_pointer_plus(first, unshare_expr(offset)));
    update.push_back(sequence(combine_atomically(scope, code, address, part)));
    return when(build2(NE_EXPR, boolean_type_node, part, identity_of(code, element)), update);
  }

  tree flush(tree copy, Mode mode) const {
    return each_element(mode, [&](tree scope, tree offset) {
      Statements out;
      tree part = hold(scope, out, element_at(copy, offset));
      out.push_back(add_to_original(scope, offset, part));
      return out;
    });
  }

  tree copy_type() const {
    return constant_size() < 0 ? NULL_TREE
                               : build_array_type_nelts(element, constant_size() / int_size_in_bytes(element));
  }

  // With `uses`, elements outside the section stay those of the original.
  void by_copies(const ElementUses *uses, std::vector<Redirection> &redirections) {
    measure(holder.scope, holder.start);
    size_t vacated = holder.end.size();
    tree copy = own_storage(holder, variable, copy_type(), size);
    holder.start.push_back(clear(copy, holder.inside));
    tree merge =
        !holder.spreads() ? flush(copy, holder.inside) : each_element(MODE_THREAD, [&](tree scope, tree offset) {
          Statements out;
          tree total = hold(scope, out, across_loop(holder, code, hold(scope, out, element_at(copy, offset))));
          total = is_logical(code) ? hold(scope, out, combined(code, identity_of(code, element), total)) : total;
          out.push_back(when(mark(MARK_IS_FIRST, boolean_type_node, {number(holder.loop)}),
                             {add_to_original(scope, offset, total)}));
          return out;
        });
    holder.end.insert(holder.end.begin() + static_cast<int>(vacated), merge);
    lowering.shape.flags |= holder.levels & LEVEL_GANG ? KERNEL_REDUCES : 0;
    if (uses)
      return redirect_elements(*uses, copy);
    hand_to_inner_loops();
    tree origin = descriptor_type_of(variable) && !is_section
                      ? copy_descriptor(holder, variable, data_address(variable), copy)
                  : is_section ? fold_build_pointer_plus(copy, offset_of(data_address(variable)))
                               : copy;
    bool is_optional =
        !is_section && !descriptor_type_of(variable) && lang_hooks.decls.omp_check_optional_argument(variable, false);
    origin = is_optional ? if_set(first, origin) : origin;
    redirections.push_back({variable, is_section || is_optional ? hold(holder.scope, holder.start, origin) : origin});
  }

  void redirect_elements(const ElementUses &uses, tree copy) const {
    std::set<tree *> places(uses.loads.begin(), uses.loads.end());
    std::vector<tree *> in_order = uses.loads;
    for (tree *store : uses.stores)
      if (places.insert(&TREE_OPERAND(*store, 0)).second)
        in_order.push_back(&TREE_OPERAND(*store, 0));
    for (tree *place : in_order) {
      if (!places.erase(place))
        continue;
      tree address = save_expr(fold_convert(ptr_type_node, build_fold_addr_expr(unshare_expr(*place))));
      tree own = fold_build_pointer_plus(unshare_expr(copy), offset_of(address));
      *place = object_at(build3(COND_EXPR, ptr_type_node, is_inside(address), own, address), TREE_TYPE(*place));
    }
  }

  tree update(tree store, tree copy) const {
    input_location = EXPR_LOC_OR_LOC(store, input_location);
    tree target = TREE_OPERAND(store, 0), value = TREE_OPERAND(store, 1), own = TYPE_MAIN_VARIANT(TREE_TYPE(target));
    tree_code kind = TREE_CODE(store);
    tree scope = new_scope({});
    Statements out;
    if (kind == PREDECREMENT_EXPR || kind == POSTDECREMENT_EXPR)
      value = fold_build1(NEGATE_EXPR, own, fold_convert(own, value));
    tree part = declare(scope, new_variable(own));
    out.push_back(assign(part, value));
    tree address = hold(scope, out, fold_convert(ptr_type_node, build_fold_addr_expr(target))),
         place = object_at(address, own);
    Statements inside;
    tree total = copy ? hold(scope, inside, fold_build_pointer_plus(unshare_expr(copy), offset_of(address))) : address;
    inside.push_back(sequence(combine_atomically(scope, code, total, part)));
    tree plain = assign(place, kind == MODIFY_EXPR ? part : build2(PLUS_EXPR, own, unshare_expr(place), part));
    out.push_back(is_section ? build3(COND_EXPR, void_type_node, is_inside(address), sequence(inside), plain)
                             : sequence(inside));
    BIND_EXPR_BODY(scope) = sequence(out);
    return VOID_TYPE_P(TREE_TYPE(store))
               ? scope
               : build2(COMPOUND_EXPR, TREE_TYPE(store), scope, build_zero_cst(TREE_TYPE(store)));
  }

  // The gang's copy lasts from before the loop until after it, so it is no item of the loop's.
  tree gang_copy() {
    if (!(holder.levels & LEVEL_GANG) || !lowering.construct.node || lowering.whole.inside == MODE_THREAD ||
        constant_size() < 0 || constant_size() > LARGEST_GANG_COPY)
      return NULL_TREE;
    bool is_whole = lowering.is_whole(holder);
    tree copy = declare(holder.scope, new_variable(copy_type(), variable));
    set_home(copy, MODE_GANG);
    (is_whole ? holder.start : holder.before).push_back(clear(data_address(copy), MODE_GANG));
    (is_whole ? holder.end : holder.after).push_back(flush(data_address(copy), MODE_GANG));
    lowering.shape.flags |= KERNEL_REDUCES;
    return data_address(copy);
  }

  // The uses are in the order that puts an inner one before the store that holds it.
  void by_updates(const ElementUses &uses) {
    measure(holder.scope, lowering.is_whole(holder) ? holder.start : holder.before);
    tree copy = gang_copy();
    std::set<tree *> done;
    for (tree *load : uses.loads) {
      if (!done.insert(load).second)
        continue;
      tree own = TYPE_MAIN_VARIANT(TREE_TYPE(*load)), identity = identity_of(code, own);
      *load = is_section ? build3(COND_EXPR, own, is_inside(build_fold_addr_expr(unshare_expr(*load))), identity, *load)
                         : identity;
    }
    for (tree *store : uses.stores)
      *store = update(*store, copy);
    each_node(holder.code, [&](tree *inner) {
      if (!Construct::is_counted(*inner))
        return true;
      if (tree own = find_reduction(OMP_FOR_CLAUSES(*inner), variable))
        remove_clause(*inner, own);
      return !find_private(OMP_FOR_CLAUSES(*inner), variable);
    });
  }
};

} // namespace

std::vector<Redirection> reduce_arrays(Lowering &lowering, Holder &holder) {
  std::vector<Redirection> redirections;
  for (tree *link = holder.clauses; tree clause = *link;) {
    if (OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_REDUCTION) {
      link = &OMP_CLAUSE_CHAIN(clause);
      continue;
    }
    *link = OMP_CLAUSE_CHAIN(clause);
    ArrayReduction(lowering, holder, clause).lower(redirections);
  }
  return redirections;
}

} // namespace gpuld
