// A clause that names a container gets the range of its elements. Where a region calls `v[i]`, `v.data()` or `v.size()`
// itself, the host evaluates the pointer and the size, so that the loop is analysed and launched as one on an array:
//
//     T *data = v.data(); size_t size = v.size();
//     #pragma acc parallel loop copy(data[0:size])
//
// views.cc serves any use that is left.
#include "plugin/cxx/containers.h"

#include "plugin/cxx/library.h"
#include "plugin/cxx/uses.h"
#include "plugin/model/origins.h"

namespace gpuld {

// The clause's type gives the copy its alignment, and GCC refuses to map some classes.
static tree bytes_at(tree pointer) {
  tree element = TREE_TYPE(TREE_TYPE(pointer));
  return object_at(pointer, build_aligned_type(char_type_node, MAX(TYPE_ALIGN(element), BIGGEST_ALIGNMENT)));
}

void map_through(tree construct, tree pointer, tree bytes, bool may_write, const std::string &name) {
  tree preset = omp_find_clause(OMP_CLAUSES(construct), OMP_CLAUSE_DEFAULT);
  bool must_be_present =
      preset && OMP_CLAUSE_DEFAULT_KIND(preset) == OMP_CLAUSE_DEFAULT_PRESENT && !integer_zerop(bytes);
  tree data = push_clause(construct, OMP_CLAUSE_MAP, bytes_at(pointer));
  OMP_CLAUSE_SET_MAP_KIND(data, must_be_present ? GOMP_MAP_FORCE_PRESENT : may_write ? GOMP_MAP_TOFROM : GOMP_MAP_TO);
  OMP_CLAUSE_SIZE(data) = bytes;
  unit.origins[keep(data)] = {name, true};
  add_follower(data, GOMP_MAP_FIRSTPRIVATE_POINTER, pointer);
}

// The clauses that say how the code reaches the variable.
static void remove_followers(tree clause, tree variable) {
  for (tree next; (next = OMP_CLAUSE_CHAIN(clause)) && OMP_CLAUSE_CODE(next) == OMP_CLAUSE_MAP &&
                  (is_map(next, GOMP_MAP_FIRSTPRIVATE_REFERENCE) || is_map(next, GOMP_MAP_ALWAYS_POINTER) ||
                   is_map(next, GOMP_MAP_ATTACH_DETACH) || is_map(next, GOMP_MAP_POINTER)) &&
                  variable_of(OMP_CLAUSE_DECL(next)) == variable;)
    OMP_CLAUSE_CHAIN(clause) = OMP_CLAUSE_CHAIN(next);
}

static tree container_in(tree clause) {
  omp_clause_code code = OMP_CLAUSE_CODE(clause);
  if (code != OMP_CLAUSE_MAP && code != OMP_CLAUSE_TO && code != OMP_CLAUSE_FROM)
    return NULL_TREE;
  tree object = object_of(OMP_CLAUSE_DECL(clause));
  bool is_section = TREE_CODE(object) == ARRAY_REF || ((INDIRECT_REF_P(object) || TREE_CODE(object) == MEM_REF) &&
                                                       TREE_CODE(TREE_TYPE(TREE_OPERAND(object, 0))) == POINTER_TYPE);
  return is_container(TREE_TYPE(object)) && !is_section ? object : NULL_TREE;
}

static bool name_elements(tree clauses, Scope &scope) {
  bool found = false;
  for (tree clause = clauses; clause; clause = OMP_CLAUSE_CHAIN(clause)) {
    tree container = container_in(clause);
    if (!container)
      continue;
    note_explicit_clauses(clause);
    remove_followers(clause, variable_of(container));
    Elements elements = elements_of(container);
    OMP_CLAUSE_DECL(clause) = bytes_at(scope.define("data", elements.start));
    OMP_CLAUSE_SIZE(clause) = scope.define("bytes", elements.bytes);
    found = true;
  }
  return found;
}

// Whether the place is the same all through the construct, and sure to exist.
static bool is_fixed(tree place, tree construct) {
  if (TREE_CODE(place) == COMPONENT_REF || CONVERT_EXPR_P(place) || TREE_CODE(place) == VIEW_CONVERT_EXPR)
    return is_fixed(TREE_OPERAND(place, 0), construct);
  if (INDIRECT_REF_P(place)) {
    tree pointer = without_conversions(TREE_OPERAND(place, 0));
    return (TREE_CODE(TREE_TYPE(pointer)) == REFERENCE_TYPE || (DECL_P(pointer) && name_of(pointer) == "this")) &&
           is_fixed(pointer, construct);
  }
  return (VAR_P(place) || TREE_CODE(place) == PARM_DECL) && DECL_NAME(place) && !belongs_to_region(construct, place);
}

static bool makes_iterator(const std::string &method) {
  static const std::set<std::string> methods = {"begin", "cbegin", "rbegin", "crbegin", "front", "back"};
  return methods.count(method);
}

// A range `for` starts by binding a reference of its own, which the front end or the pre-pass makes up.
static tree range_bound_by(tree statement) {
  tree range = TREE_CODE(statement) == DECL_EXPR ? DECL_EXPR_DECL(statement) : NULL_TREE;
  if (!range || !VAR_P(range) || TREE_CODE(TREE_TYPE(range)) != REFERENCE_TYPE || !DECL_INITIAL(range) ||
      (!DECL_ARTIFICIAL(range) &&
       !(DECL_NAME(range) && startswith(IDENTIFIER_POINTER(DECL_NAME(range)), "__gpuld_range"))))
    return NULL_TREE;
  tree address = without_conversions(DECL_INITIAL(range));
  return unshare_expr(TREE_CODE(address) == ADDR_EXPR ? TREE_OPERAND(address, 0)
                                                      : build1(INDIRECT_REF, TREE_TYPE(TREE_TYPE(range)), address));
}

namespace {

class ContainerOpener {
public:
  ContainerOpener(tree opened, Scope &before) : construct(opened), scope(before) {}

  bool open() {
    Variables resized;
    for (const auto &entry : MemberUses(OMP_BODY(construct)).resized)
      resized.insert(entry.first);
    each_source_node(&OMP_BODY(construct), [&](tree *node) {
      tree range = range_bound_by(*node);
      std::string method = range ? "begin" : container_method(*node);
      tree container = range || method.empty() ? range : receiver_of(*node);
      if (container && is_container(TREE_TYPE(container)) && !find_member(container, "_M_offset") &&
          is_fixed(container, construct) && !resized.count(holder_of(container)))
        *node = opened_call(*node, method, container);
      return true;
    });
    return !all.empty();
  }

  void add_clauses() {
    MemberUses uses(OMP_BODY(construct));
    bool are_apart = have_own_elements();
    for (const Opened &one : all) {
      if (one.size && TREE_CODE(construct) != OACC_KERNELS)
        push_clause(construct, OMP_CLAUSE_FIRSTPRIVATE, one.size);
      if (!one.data)
        continue;
      Elements elements = elements_of(one.container);
      bool is_whole = !uses.is_used(holder_of(one.container));
      if (are_apart && is_whole)
        TREE_TYPE(one.data) = build_qualified_type(TREE_TYPE(one.data), TYPE_QUAL_RESTRICT);
      map_through(construct, one.data, scope.define("bytes", elements.bytes),
                  !elements.are_constant && (!is_whole || uses.may_write_through(one.data)), name_of(one.data));
    }
  }

private:
  struct Opened {
    tree container, data, size;
  };
  tree construct;
  Scope &scope;
  std::vector<Opened> all;

  // Vectors that are different variables, or members of one object.
  bool have_own_elements() const {
    auto base_of = [](const Opened &one) { return get_base_address(one.container); };
    auto is_variable = [&](const Opened &one) { return DECL_P(base_of(one)) && !DECL_HAS_VALUE_EXPR_P(base_of(one)); };
    return std::all_of(all.begin(), all.end(), [&](const Opened &one) {
      return !is_standard_class(TREE_TYPE(one.container), "span") &&
             std::all_of(all.begin(), all.end(), [&](const Opened &other) {
               return (is_variable(one) && is_variable(other)) || same(base_of(one), base_of(other));
             });
    });
  }

  tree opened_call(tree call, const std::string &method, tree container) {
    bool is_element = method == "operator[]" && INTEGRAL_TYPE_P(TREE_TYPE(CALL_EXPR_ARG(call, 1)));
    // A route cannot tell how far an iterator's data goes, so the elements are mapped, unless views.cc does it.
    bool only_maps =
        makes_iterator(method) && (TREE_CODE(construct) == OMP_TARGET || TREE_CODE(container) == COMPONENT_REF);
    if (!is_element && !only_maps && method != "data" && method != "size")
      return call;
    auto known =
        std::find_if(all.begin(), all.end(), [&](const Opened &one) { return same(one.container, container); });
    Opened &one = known == all.end() ? *all.insert(known, {container, NULL_TREE, NULL_TREE}) : *known;
    Elements elements = elements_of(container);
    tree element = TREE_TYPE(TREE_TYPE(elements.start)), size = TYPE_SIZE_UNIT(element);
    if (method == "size") {
      one.size =
          one.size
              ?: scope.define("size", fold_convert(size_type_node, size_binop(EXACT_DIV_EXPR, elements.bytes, size)));
      return fold_convert(TREE_TYPE(call), one.size);
    }
    if (!one.data) {
      one.data = scope.define("data", fold_convert(build_pointer_type(element), elements.start));
      std::string name = name_of(holder_of(container));
      DECL_NAME(one.data) = get_identifier(name.substr(is_closure(DECL_CONTEXT(holder_of(container))) ? 2 : 0).c_str());
    }
    if (only_maps)
      return call;
    tree address = one.data;
    if (is_element)
      address = build2(POINTER_PLUS_EXPR, TREE_TYPE(address), address,
                       fold_convert(sizetype, fold_build2(MULT_EXPR, size_type_node, CALL_EXPR_ARG(call, 1),
                                                          fold_convert(size_type_node, size))));
    return build1_loc(EXPR_LOCATION(call), NOP_EXPR, TREE_TYPE(call), address);
  }
};

} // namespace

static tree mapping_clauses(tree node) {
  switch (TREE_CODE(node)) {
  case OACC_ENTER_DATA:
  case OACC_EXIT_DATA:
  case OACC_UPDATE:
  case OMP_TARGET_ENTER_DATA:
  case OMP_TARGET_EXIT_DATA:
  case OMP_TARGET_UPDATE:
    return OMP_STANDALONE_CLAUSES(node);
  default:
    return is_compute_construct(node) || TREE_CODE(node) == OACC_DATA || TREE_CODE(node) == OMP_TARGET ||
                   TREE_CODE(node) == OMP_TARGET_DATA
               ? OMP_CLAUSES(node)
               : NULL_TREE;
  }
}

void open_containers(tree function) {
  if (!lang_GNU_CXX())
    return;
  std::set<tree> done;
  each_source_node(&DECL_SAVED_TREE(function), [&](tree *node) {
    tree directive = *node;
    bool computes = is_region(directive);
    if ((!computes && !mapping_clauses(directive)) || !done.insert(directive).second)
      return true;
    input_location = EXPR_LOCATION(directive);
    Scope scope(function, input_location);
    bool is_changed = name_elements(mapping_clauses(directive), scope);
    ContainerOpener opener(directive, scope);
    if (computes && opener.open()) {
      opener.add_clauses();
      is_changed = true;
    }
    if (is_changed) {
      scope.add(directive);
      *node = scope.finish();
    }
    return true;
  });
}

} // namespace gpuld
