// The member's data gets a pointer of its own, and the body a copy of the member that holds that:
//
//     host = &s.v;  data = s.v;
//     host_data use_device(data) { copy = data;  ... *(&t.v == host ? &copy : &t.v) ... }
//
// Addresses are compared, since the body may spell the member in another way.
#include "plugin/data/use_device.h"

#include "format/hints.h"
#include "plugin/gcc/places.h"
#include "plugin/model/hints.h"
#include "plugin/model/origins.h"

namespace gpuld {

static tree member_named_by(tree clause) {
  tree item = OMP_CLAUSE_DECL(clause);
  if (lang_GNU_Fortran() && INDIRECT_REF_P(item))
    item = tree_strip_nop_conversions(TREE_OPERAND(item, 0));
  if (TREE_CODE(item) == COMPONENT_REF && is_descriptor(TREE_OPERAND(item, 0)))
    item = TREE_OPERAND(item, 0);
  return TREE_CODE(item) == COMPONENT_REF && !is_class_data(item) ? item : NULL_TREE;
}

static void redirect_member(tree *code, tree field, tree host, tree device) {
  each_source_node(code, [&](tree *node) {
    if (REFERENCE_CLASS_P(*node) || UNARY_CLASS_P(*node) || BINARY_CLASS_P(*node) || TREE_CODE(*node) == ADDR_EXPR)
      *node = copy_node(*node); // other statements may share it
    if (TREE_CODE(*node) == ADDR_EXPR) {
      redirect_member(&TREE_OPERAND(*node, 0), field, host, device);
      recompute_tree_invariant_for_addr_expr(*node);
      return false;
    }
    if (TREE_CODE(*node) != COMPONENT_REF || TREE_OPERAND(*node, 1) != field)
      return TREE_CODE(*node) != OMP_CLAUSE && !is_compute_construct(*node);
    tree address = fold_convert(ptr_type_node, take_address_of(*node));
    address = TREE_SIDE_EFFECTS(address) ? save_expr(address) : address;
    *node = object_at(build3(COND_EXPR, ptr_type_node, build2(EQ_EXPR, boolean_type_node, address, host),
                             fold_convert(ptr_type_node, device), unshare_expr(address)),
                      TREE_TYPE(*node));
    return false;
  });
}

static void use_member(tree construct, tree member, Scope &outer, Scope &inner) {
  auto pointer_in = [](tree object) {
    tree field = is_descriptor(object) ? TYPE_FIELDS(TREE_TYPE(object)) : NULL_TREE;
    return field ? build3(COMPONENT_REF, TREE_TYPE(field), object, field, NULL_TREE) : object;
  };
  tree type = TYPE_MAIN_VARIANT(TREE_TYPE(member));
  bool is_indirect = is_descriptor(member) || POINTER_TYPE_P(type);
  tree host = outer.define("host", fold_convert(ptr_type_node, take_address_of(unshare_expr(member))));
  tree data = outer.define("data", fold_convert(build_pointer_type(char_type_node),
                                                is_indirect ? pointer_in(object_at(host, TREE_TYPE(member))) : host));
  OMP_CLAUSE_DECL(OMP_CLAUSES(construct)) = data;
  if (is_indirect) {
    tree copy = inner.declare(is_descriptor(member) ? TREE_TYPE(member) : type, "member");
    inner.assign(copy, object_at(host, TREE_TYPE(copy)));
    inner.assign(pointer_in(copy), fold_convert(TREE_TYPE(pointer_in(copy)), data));
    data = take_address_of(copy);
  }
  redirect_member(&OMP_BODY(construct), TREE_OPERAND(member, 1), host, data);
}

static tree translate_members(tree carrier, tree function, bool if_present) {
  location_t location = EXPR_LOCATION(carrier);
  Scope outer(function, location), inner(function, location);
  tree construct = build2_loc(location, OACC_HOST_DATA, void_type_node, OMP_BODY(carrier), NULL_TREE);
  note_explicit_clauses(OMP_CLAUSES(carrier));
  for (tree clause = OMP_CLAUSES(carrier); clause; clause = OMP_CLAUSE_CHAIN(clause)) {
    tree member = is_map(clause, GOMP_MAP_IF_PRESENT) ? member_named_by(clause) : NULL_TREE;
    if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_IF)
      OMP_CLAUSE_IF_MODIFIER(add_clause(&OMP_CLAUSES(construct), OMP_CLAUSE_IF, OMP_CLAUSE_IF_EXPR(clause), location)) =
          ERROR_MARK;
    else if (!member && is_map(clause, GOMP_MAP_IF_PRESENT))
      error_at(location, "%qs cannot be in %<use_device%>; give it a pointer of its own",
               origin_of(clause).name.c_str());
    if (!member)
      continue;
    tree use = build_omp_clause(location, OMP_CLAUSE_USE_DEVICE_PTR);
    OMP_CLAUSE_CHAIN(use) = std::exchange(OMP_CLAUSES(construct), use);
    OMP_CLAUSE_USE_DEVICE_PTR_IF_PRESENT(use) = if_present;
    unit.origins.insert({keep(use), origin_of(clause)});
    use_member(construct, member, outer, inner);
  }
  inner.add(OMP_BODY(construct));
  OMP_BODY(construct) = inner.finish();
  outer.add(construct);
  return outer.finish();
}

void use_device_members(tree function) {
  tree hint = NULL_TREE;
  each_source_node(&DECL_SAVED_TREE(function), [&](tree *node) {
    if (is_hint(*node, HINT_USE_DEVICE) || is_hint(*node, HINT_USE_IF_PRESENT))
      hint = std::exchange(*node, build_empty_stmt(EXPR_LOCATION(*node)));
    else if (hint && TREE_CODE(*node) == OACC_DATA)
      *node = translate_members(*node, function, is_hint(std::exchange(hint, NULL_TREE), HINT_USE_IF_PRESENT));
    return true;
  });
}

} // namespace gpuld
