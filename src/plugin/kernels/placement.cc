// Between launches a scalar lives either on the host or on the device. It is resident, and only kernels touch it, if a
// directive maps it, or if the region changes it and other code might have mapped it. Any other scalar has its value
// on the host: a kernel gets it as firstprivate, and copies it back only if it assigns to it. One that other
// code might have mapped, and that the region only reads, is fetched from the device first if it is there.
#include "plugin/kernels/placement.h"

#include "plugin/analysis/aliases.h"
#include "plugin/analysis/survey.h"
#include "plugin/data/declared.h"

namespace gpuld {

static bool is_exposed(tree scalar, const Effects &effects) {
  if (is_by_reference(scalar))
    return true;
  return (!is_local(scalar) || survey.passed.count(scalar)) && is_number(TREE_TYPE(scalar)) &&
         !effects.declared.count(scalar) && !effects.addressed.count(scalar) && !DECL_ARTIFICIAL(scalar) &&
         !TREE_READONLY(scalar) && !TREE_THIS_VOLATILE(scalar) && !is_bit_field_name(scalar) && !DECL_REGISTER(scalar);
}

static void read_exposed_once(Construct &region, const Effects &effects) {
  for (const auto &read : effects.reads) {
    tree scalar = read.first;
    if (!is_exposed(scalar, effects) || effects.changes(scalar) || region.resident.count(scalar) ||
        mentions(OMP_CLAUSES(region.node), scalar))
      continue;
    tree copy = declare(region.scope, new_variable(TREE_TYPE(value_of(scalar)), scalar));
    replace_scalar(&BIND_EXPR_BODY(region.scope), scalar, copy);
    tree reading = assign(copy, value_of(scalar));
    prepend(region.scope, {reading});
    if (is_number(TREE_TYPE(copy)))
      region.readings.push_back(reading);
  }
}

void place_scalars(Construct &region) {
  Effects effects(region.scope);
  // OpenACC makes an index private, so its value after the loop is no reason to put it on the device.
  Counts exits;
  any_node(region.scope, [&](tree node) {
    if (region.exit_values.count(node))
      exits[assigned_scalar(node)]++;
    return false;
  });
  for (tree scalar : effects.used()) {
    bool only_index =
        exits.count(scalar) && exits[scalar] == count_of(effects.writes, scalar) && !effects.reads.count(scalar);
    bool changed = effects.changes(scalar) && !only_index && !effects.declared.count(scalar);
    bool pointer = POINTER_TYPE_P(TREE_TYPE(value_of(scalar)));
    // Each launch evaluates the region's clauses again, so what they read must keep its value on the host.
    bool exposed = !is_local(scalar) || survey.passed.count(scalar) || mentions(OMP_CLAUSES(region.node), scalar);
    if (survey.mapped.count(scalar) || is_declared(scalar) || has_attribute(scalar, "oacc declare target") ||
        (changed && exposed && !pointer))
      region.resident.insert(scalar);
  }
  std::copy_if(effects.accesses.begin(), effects.accesses.end(), std::back_inserter(region.stores),
               [](const Access &access) { return access.write; });
  read_exposed_once(region, effects);
}

// The host's descriptor has the bounds of the device's, but not its address.
static bool reads_host_descriptor(const Construct &region, const Access &access) {
  tree descriptor = descriptor_around(access.place);
  if (access.write || access.whole || !descriptor || (VAR_P(descriptor) && DECL_ARTIFICIAL(descriptor)))
    return false;
  return std::none_of(region.stores.begin(), region.stores.end(),
                      [&](const Access &store) { return may_alias(access, store); });
}

static bool computes_address(tree code) {
  bool found = false;
  each_node(&code, [&](tree *node) {
    if (COMPARISON_CLASS_P(*node) && integer_zerop(TREE_OPERAND(*node, 1)))
      return false;
    found |= TREE_CODE(*node) == ADDR_EXPR && TREE_CODE(TREE_OPERAND(*node, 0)) != FUNCTION_DECL;
    found |= lang_GNU_Fortran() && TREE_CODE(*node) == MODIFY_EXPR && POINTER_TYPE_P(TREE_TYPE(TREE_OPERAND(*node, 0)));
    found |= is_field(*node, "data");
    return !is_runtime_error(*node);
  });
  return found;
}

bool suits_host(const Construct &region, tree code) {
  Effects effects(code);
  Variables used = effects.used();
  return effects.unknown.empty() && !effects.calls && effects.addressed.empty() && !computes_address(code) &&
         std::none_of(used.begin(), used.end(), [&](tree scalar) { return region.resident.count(scalar); }) &&
         std::all_of(effects.accesses.begin(), effects.accesses.end(),
                     [&](const Access &access) { return reads_host_descriptor(region, access); });
}

bool can_hold_launches(const Construct &region, tree statement) {
  switch (TREE_CODE(statement)) {
  case BIND_EXPR:
    // gfortran's own structures hold addresses, which would not survive a copy to the host and back.
    for (tree variable = BIND_EXPR_VARS(statement); variable; variable = DECL_CHAIN(variable))
      if (VAR_P(variable) && (!tree_fits_uhwi_p(DECL_SIZE_UNIT(variable)) ||
                              (lang_GNU_Fortran() && RECORD_OR_UNION_TYPE_P(TREE_TYPE(variable)) &&
                               (DECL_ARTIFICIAL(variable) || is_descriptor(variable)))))
        return false;
    return true;
  case COND_EXPR:
    return VOID_TYPE_P(TREE_TYPE(statement));
  case OACC_LOOP:
    return region.is_counted(statement) && !has_array_items(statement);
  case LOOP_EXPR:
  case STATEMENT_LIST:
  case SWITCH_EXPR:
    return true;
  default:
    return false;
  }
}

} // namespace gpuld
