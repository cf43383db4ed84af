// Distinct variables do not overlap, nor do places of different types or in different members. A pointer is apart from
// the rest if it is `restrict` or holds its own allocation. gfortran marks as `restrict` every dummy and allocatable
// that is neither a pointer nor a target.
#include "plugin/analysis/aliases.h"

#include "plugin/analysis/survey.h"

namespace gpuld {

static bool trusts_parameters, trusts_all;

void trust_pointers(bool all) {
  trusts_parameters = !lang_GNU_Fortran();
  trusts_all |= all && trusts_parameters;
}

Root root_of(tree place) {
  while (handled_component_p(place))
    place = TREE_OPERAND(place, 0);
  if (TREE_CODE(place) != INDIRECT_REF && TREE_CODE(place) != MEM_REF)
    return {place, false};
  tree pointer = without_conversions(TREE_OPERAND(place, 0));
  while (TREE_CODE(pointer) == POINTER_PLUS_EXPR)
    pointer = without_conversions(TREE_OPERAND(pointer, 0));
  return TREE_CODE(pointer) == ADDR_EXPR ? root_of(TREE_OPERAND(pointer, 0)) : Root{pointer, true};
}

bool same_root(const Root &a, const Root &b) {
  return a.is_pointer == b.is_pointer && same(a.object, b.object);
}

bool is_shared_with_routines(tree scalar) {
  return is_declared(scalar) || survey.escaped.count(scalar);
}

// gfortran keeps these in the flags that GCC leaves to each language.
bool is_associate_name(tree variable) {
  return DECL_LANG_FLAG_7(variable);
}

bool is_cray_pointee(tree variable) {
  return DECL_LANG_FLAG_4(variable);
}

// An associate name, a Cray pointee or one of gfortran's temporaries can stand for anything, whatever its type says.
bool is_other_name(tree object) {
  while (EXPR_P(object) && TREE_CODE(object) != CALL_EXPR)
    object = TREE_OPERAND(object, 0);
  if (DECL_P(object) && survey.cray_pointers.count(object))
    return true;
  if (!lang_GNU_Fortran() || !VAR_P(object) || survey.allocations.count(object))
    return false;
  bool temporary =
      POINTER_TYPE_P(TREE_TYPE(object)) ? !lang_hooks.decls.omp_privatize_by_reference(object) : is_descriptor(object);
  return is_associate_name(object) || is_cray_pointee(object) || (DECL_ARTIFICIAL(object) && temporary);
}

bool is_restricted(tree pointer) {
  if (!POINTER_TYPE_P(TREE_TYPE(pointer)) || is_other_name(pointer))
    return false;
  tree scalar = scalar_of(pointer);
  bool promised =
      TYPE_RESTRICT(TREE_TYPE(pointer)) || trusts_all || (trusts_parameters && TREE_CODE(pointer) == PARM_DECL);
  // The promise of a pointer that a region declares or moves may hold for only one iteration.
  return promised && !(scalar && survey.written_in_regions.count(scalar));
}

// The variable that holds the storage of an EQUIVALENCE.
static tree storage_of(tree variable) {
  if (!VAR_P(variable) || !DECL_HAS_VALUE_EXPR_P(variable))
    return variable;
  tree base = get_base_address(DECL_VALUE_EXPR(variable));
  return base && TREE_CODE(TREE_TYPE(base)) == UNION_TYPE ? base : variable;
}

// A variable, or memory that was allocated for this pointer alone.
static bool is_own_object(const Root &root) {
  return root.is_pointer ? DECL_P(root.object) && survey.allocations.count(root.object) : !is_other_name(root.object);
}

// In C, a plain pointer may have been computed from a `restrict` one, unless the caller supplied it.
static bool is_unrelated(const Root &root) {
  if (lang_GNU_Fortran())
    return !is_other_name(root.object);
  return is_own_object(root) || is_restricted(root.object) ||
         (TREE_CODE(root.object) == PARM_DECL && !survey.assigned.count(root.object));
}

// gfortran drops `restrict` from those of a `class` or a `target`.
static bool is_allocatable_component(const Root &root) {
  tree descriptor = root.is_pointer ? descriptor_around(root.object) : NULL_TREE;
  return descriptor && TREE_CODE(descriptor) == COMPONENT_REF &&
         lang_hooks.decls.omp_allocatable_p(TREE_OPERAND(descriptor, 1));
}

static bool places_overlap(tree a, tree b);

static bool roots_are_apart(const Root &a, const Root &b) {
  if (is_own_object(a) && is_own_object(b))
    return storage_of(a.object) != storage_of(b.object);
  // `x(i)%v` and `x(j)%v` may be one pointer.
  if (a.is_pointer && b.is_pointer && REFERENCE_CLASS_P(a.object) && REFERENCE_CLASS_P(b.object) &&
      !scalar_of(a.object) && !scalar_of(b.object) && is_class_data(a.object) == is_class_data(b.object) &&
      places_overlap(a.object, b.object))
    return false;
  auto excludes = [](const Root &one, const Root &other) {
    if (one.is_pointer && is_restricted(one.object) && is_unrelated(other))
      return true;
    // It is apart from every other allocation, and from the structure that holds it.
    if (is_allocatable_component(one) && (is_allocatable_component(other) || same_root(root_of(one.object), other)))
      return true;
    // What the function declares or allocates did not exist when it was called.
    if (!one.is_pointer && VAR_P(one.object) && !DECL_HAS_VALUE_EXPR_P(one.object) && is_own_object(one) &&
        TREE_CODE(other.object) == PARM_DECL && auto_var_in_fn_p(one.object, DECL_CONTEXT(other.object)))
      return !survey.assigned.count(other.object) && !survey.escaped.count(other.object);
    return one.is_pointer && is_own_object(one) &&
           (lang_GNU_Fortran() || (TREE_CODE(other.object) == PARM_DECL && !survey.assigned.count(other.object)));
  };
  return excludes(a, b) || excludes(b, a);
}

// From the root inwards.
static std::vector<tree> fields_of(tree place) {
  std::vector<tree> fields;
  for (; handled_component_p(place); place = TREE_OPERAND(place, 0))
    if (TREE_CODE(place) == COMPONENT_REF)
      fields.insert(fields.begin(), TREE_OPERAND(place, 1));
  return fields;
}

static bool places_overlap(tree a, tree b) {
  Root first = root_of(a), second = root_of(b);
  if (!same_root(first, second))
    return !roots_are_apart(first, second);
  std::vector<tree> left = fields_of(a), right = fields_of(b);
  auto differ = std::mismatch(left.begin(), left.end(), right.begin(), right.end());
  if (differ.first == left.end() || differ.second == right.end())
    return true;
  tree record = DECL_CONTEXT(*differ.first);
  return record != DECL_CONTEXT(*differ.second) || TREE_CODE(record) != RECORD_TYPE ||
         DECL_BIT_FIELD_TYPE(*differ.first);
}

enum class Kind { ANY, INTEGER, REAL, POINTER, DESCRIPTOR };

static Kind kind_of(const Access &access) {
  tree type = TREE_TYPE(access.place);
  if (access.whole || (!flag_strict_aliasing && global_options_set.x_flag_strict_aliasing))
    return Kind::ANY;
  if (descriptor_around(access.place))
    return Kind::DESCRIPTOR;
  Root root = root_of(access.place);
  if (storage_of(root.object) != root.object)
    return Kind::ANY;
  for (tree field : fields_of(access.place))
    if (TREE_CODE(DECL_CONTEXT(field)) != RECORD_TYPE)
      return Kind::ANY;
  if (INTEGRAL_TYPE_P(type))
    return TYPE_MODE(type) == QImode && !lang_GNU_Fortran() ? Kind::ANY : Kind::INTEGER;
  return FLOAT_TYPE_P(type) ? Kind::REAL : POINTER_TYPE_P(type) ? Kind::POINTER : Kind::ANY;
}

bool may_alias(const Access &a, const Access &b) {
  Kind first = kind_of(a), second = kind_of(b);
  if (first != second && first != Kind::ANY && second != Kind::ANY)
    return false;
  return places_overlap(a.place, b.place);
}

} // namespace gpuld
