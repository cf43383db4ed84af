// A region that uses a lambda or a container gets a private copy of it among its arguments, and starts by putting
// device addresses into that. Nothing is then allocated or copied back for it. One that is a member of another object
// stays in that object, and its pointers are attached.
//
// A container's elements and what a lambda captured by reference are mapped as they would be if the region named them
// itself. A captured pointer is translated if its data is present. Only members that the code uses are followed.
#include "plugin/cxx/views.h"

#include "plugin/cxx/containers.h"
#include "plugin/cxx/library.h"
#include "plugin/cxx/uses.h"
#include "plugin/data/declared.h"
#include "plugin/read/openmp_loops.h"

namespace gpuld {

constexpr unsigned MOST_ELEMENTS_FOLLOWED = 64;

namespace {

// An object as the host sees it.
struct Held {
  tree place;
  tree own;    // the same in the region's private copy, or null
  tree exists; // a condition on the pointers that lead to it
  std::string name;
};

class ViewTranslator {
public:
  ViewTranslator(tree translated, Scope &before) : construct(translated), scope(before), uses(OMP_BODY(translated)) {}

  bool is_changed = false;

  void translate(tree variable) {
    tree object = object_of(variable), type = TREE_TYPE(object);
    Held root = {object, NULL_TREE, boolean_true_node, name_of(variable)};
    if (TREE_CODE(type) == POINTER_TYPE && find_item(OMP_CLAUSES(construct), OMP_CLAUSE_MAP, variable) &&
        is_map(find_item(OMP_CLAUSES(construct), OMP_CLAUSE_MAP, variable), GOMP_MAP_FORCE_DEVICEPTR))
      return;
    bool has_plain_body = TREE_CODE(construct) != OMP_TARGET || is_read_target(construct);
    tree own = find_private(OMP_CLAUSES(construct), variable);
    bool is_own = own && (OMP_CLAUSE_CODE(own) == OMP_CLAUSE_PRIVATE || TREE_ADDRESSABLE(type));
    if (has_plain_body && may_copy(type) && !is_declared(variable) && !is_own) {
      forget_clauses(variable);
      redirect_data(&OMP_BODY(construct), variable, private_copy(root));
    } else if (!own || TREE_CODE(type) == POINTER_TYPE) {
      visit(root);
    }
  }

  void finish() {
    for (const auto &subscript : uses.subscripted)
      if (leads_to(subscript.first, owns_host_memory))
        error_at(EXPR_LOCATION(construct),
                 "this region indexes an array of %qT, and the vectors inside its elements cannot be mapped; keep the "
                 "numbers in one vector, with offsets",
                 subscript.first);
    tree *body = &OMP_BODY(construct);
    body = TREE_CODE(*body) == BIND_EXPR ? &BIND_EXPR_BODY(*body) : body;
    patches.push_back(*body);
    if (patches.size() > 1)
      *body = sequence(patches);
  }

private:
  tree construct;
  Scope &scope;
  MemberUses uses;
  Statements patches;
  std::set<tree> open_types;

  bool may_copy(tree type) const { return is_view(type) && !uses.mutated.count(TYPE_MAIN_VARIANT(type)); }

  bool leads_to(tree type, bool (*is_wanted)(tree)) const {
    std::set<tree> seen;
    for (std::vector<tree> rest = {type}; !rest.empty();) {
      type = TYPE_MAIN_VARIANT(rest.back());
      rest.pop_back();
      if (is_wanted(type))
        return true;
      if (!seen.insert(type).second)
        continue;
      if (POINTER_TYPE_P(type) || TREE_CODE(type) == ARRAY_TYPE)
        rest.push_back(TREE_TYPE(type));
      for (tree field : used_fields(type))
        rest.push_back(TREE_TYPE(field));
    }
    return false;
  }

  std::vector<tree> used_fields(tree type) const {
    std::vector<tree> fields;
    for (tree field = TREE_CODE(type) == RECORD_TYPE ? TYPE_FIELDS(type) : NULL_TREE; field; field = DECL_CHAIN(field))
      if (TREE_CODE(field) == FIELD_DECL && uses.is_used(field) && !DECL_VIRTUAL_P(field))
        fields.push_back(field);
    return fields;
  }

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

  tree evaluate(const Held &object, const char *name, tree value) {
    is_changed = true;
    tree type = TREE_TYPE(value);
    type = POINTER_TYPE_P(type) ? build_pointer_type(TREE_TYPE(type)) : type;
    return scope.define(name, fold_build3(COND_EXPR, type, unshare_expr(object.exists),
                                          fold_convert(type, unshare_expr(value)), build_zero_cst(type)));
  }

  void pass(tree variable, const std::string &name) {
    unit.origins[keep(push_clause(construct, OMP_CLAUSE_FIRSTPRIVATE, variable))] = {name, false};
  }

  // Of its bytes: no constructor runs. Returns the address that the region has for it.
  tree private_copy(Held object) {
    tree type = TREE_TYPE(object.place);
    tree bytes =
        build_aligned_type(build_array_type_nelts(unsigned_char_type_node, int_size_in_bytes(type)), TYPE_ALIGN(type));
    tree copy = scope.declare(bytes, "copy");
    tree source = build2(MEM_REF, bytes, take_address_of(unshare_expr(object.place)),
                         build_int_cst(build_pointer_type(char_type_node), 0));
    scope.add(when(unshare_expr(object.exists), {build2(MODIFY_EXPR, bytes, copy, source)}));
    is_changed = true;
    pass(copy, object.name);
    object.own = object_at(take_address_of(copy), type);
    visit(object);
    return take_address_of(copy);
  }

  // Makes the pointer lead into the device's copy of the data at `start`.
  void link(const Held &pointer, tree start, bool is_start) {
    tree distance = is_start ? size_zero_node
                             : evaluate(pointer, "distance",
                                        fold_build2(MINUS_EXPR, sizetype, fold_convert(sizetype, pointer.place),
                                                    fold_convert(sizetype, start)));
    if (pointer.own) {
      if (!is_start)
        pass(distance, pointer.name);
      patches.push_back(assign(pointer.own, fold_build_pointer_plus(start, distance)));
      return;
    }
    tree address = evaluate(pointer, "place", take_address_of(unshare_expr(pointer.place)));
    tree clause =
        add_clause(&OMP_CLAUSES(construct), OMP_CLAUSE_MAP, object_at(address, ptr_type_node), input_location);
    OMP_CLAUSE_SET_MAP_KIND(clause, GOMP_MAP_ATTACH);
    OMP_CLAUSE_SIZE(clause) = fold_build1(NEGATE_EXPR, sizetype, distance);
    unit.origins[keep(clause)] = {pointer.name, true};
  }

  static Held part(const Held &whole, tree field) {
    std::string name = DECL_NAME(field) && !DECL_ARTIFICIAL(field) ? name_of(field) : "";
    name = is_closure(TREE_TYPE(whole.place)) ? name.substr(std::min<size_t>(name.size(), strlen("__")))
           : name.empty()                     ? whole.name
                                              : whole.name + (whole.name == "this" ? "->" : ".") + name;
    return {member_of(whole.place, field), whole.own ? member_of(whole.own, field) : NULL_TREE, whole.exists, name};
  }

  void link_all(const Held &object, tree start, tree first) {
    if (POINTER_TYPE_P(TREE_TYPE(object.place)))
      link(object, start, same(object.place, first));
    for (tree field : used_fields(TREE_TYPE(object.place)))
      link_all(part(object, field), start, first);
  }

  void visit_container(const Held &object) {
    tree holder = holder_of(object.place);
    if (uses.resized.count(holder))
      error_at(EXPR_LOC_OR_LOC(uses.resized[holder], input_location),
               "device code cannot change the size of %qs; resize it before the region", object.name.c_str());
    Elements elements = elements_of(object.place);
    tree start = evaluate(object, "data", elements.start);
    map_through(construct, start, evaluate(object, "bytes", elements.bytes), !elements.are_constant, object.name);
    link_all(object, start, elements.start);
  }

  void visit_pointer(const Held &pointer) {
    tree type = TREE_TYPE(TREE_TYPE(pointer.place)), holder = holder_of(pointer.place);
    bool is_member = TREE_CODE(pointer.place) == COMPONENT_REF;
    bool is_capture = is_member && is_closure(DECL_CONTEXT(holder));
    bool is_reference = TREE_CODE(TREE_TYPE(pointer.place)) == REFERENCE_TYPE || pointer.name == "this";
    if (FUNC_OR_METHOD_TYPE_P(type))
      return;
    tree is_set = build2(NE_EXPR, boolean_type_node, pointer.place, build_zero_cst(TREE_TYPE(pointer.place)));
    Held target = {build1(INDIRECT_REF, type, pointer.place), NULL_TREE,
                   is_reference ? pointer.exists : build2(TRUTH_ANDIF_EXPR, boolean_type_node, pointer.exists, is_set),
                   pointer.name};
    bool may_write = !TYPE_READONLY(type) && uses.may_write_through(holder);
    if (pointer.own && is_reference && (may_copy(type) || (POINTER_TYPE_P(type) && !may_write))) {
      tree copy = private_copy(target);
      patches.push_back(assign(pointer.own, copy));
      return;
    }
    bool is_followed =
        leads_to(type, is_reference ? is_view : owns_host_memory) && (is_reference || !POINTER_TYPE_P(type));
    bool is_mapped = int_size_in_bytes(type) > 0 && ((is_member && is_reference && (is_capture || is_followed)) ||
                                                     (is_followed && is_container(type)));
    if (is_mapped || is_capture || pointer.own) {
      tree start = evaluate(pointer, "data", pointer.place);
      map_through(construct, start, is_mapped ? evaluate(target, "bytes", TYPE_SIZE_UNIT(type)) : size_zero_node,
                  may_write, pointer.name);
      if (is_member || pointer.own)
        link(pointer, start, true);
    }
    if (is_capture && is_reference && POINTER_TYPE_P(type)) {
      link(target, evaluate(target, "data", target.place), true);
    } else if (is_followed && open_types.insert(TYPE_MAIN_VARIANT(type)).second) {
      visit(target);
      open_types.erase(TYPE_MAIN_VARIANT(type));
    }
  }

  void visit_array(const Held &array) {
    tree type = TREE_TYPE(array.place), element = TREE_TYPE(type);
    if (!leads_to(element, is_view) && !(array.own && POINTER_TYPE_P(element)))
      return;
    HOST_WIDE_INT count = int_size_in_bytes(type) / std::max<HOST_WIDE_INT>(int_size_in_bytes(element), 1);
    if (count <= 0 || count > MOST_ELEMENTS_FOLLOWED) {
      uses.subscripted.insert({TYPE_MAIN_VARIANT(element), array.place});
      return;
    }
    for (HOST_WIDE_INT index = 0; index < count; index++) {
      auto at = [&](tree whole) {
        return whole ? build4(ARRAY_REF, element, unshare_expr(whole), size_int(index), NULL_TREE, NULL_TREE) : whole;
      };
      visit({at(array.place), at(array.own), array.exists, array.name + "[" + std::to_string(index) + "]"});
    }
  }

  void visit(const Held &object) {
    tree type = TREE_TYPE(object.place);
    if (is_container(type)) {
      if (!holder_of(object.place) || uses.is_used(holder_of(object.place)))
        visit_container(object);
    } else if (POINTER_TYPE_P(type)) {
      visit_pointer(object);
    } else if (TREE_CODE(type) == ARRAY_TYPE) {
      visit_array(object);
    } else {
      for (tree field : used_fields(type))
        visit(part(object, field));
    }
  }
};

} // namespace

// For OpenMP the front end maps `*this` if the region uses a member. It may now reach them all in other ways.
static void drop_unused_this(tree construct) {
  for (tree clause = OMP_CLAUSES(construct); clause && OMP_CLAUSE_CHAIN(clause); clause = OMP_CLAUSE_CHAIN(clause)) {
    tree next = OMP_CLAUSE_CHAIN(clause);
    tree pointer = is_map(next, GOMP_MAP_FIRSTPRIVATE_POINTER) ? OMP_CLAUSE_DECL(next) : NULL_TREE;
    if (pointer && CONVERT_EXPR_P(pointer) && is_map(clause, GOMP_MAP_TOFROM) && name_of(pointer) == "this" &&
        !MemberUses(OMP_BODY(construct)).is_used(variable_of(pointer))) {
      remove_clause(construct, next);
      remove_clause(construct, clause);
    }
  }
}

void translate_views(tree function) {
  if (!lang_GNU_CXX())
    return;
  each_compute_construct(&DECL_SAVED_TREE(function), {}, [&](tree *slot, const std::vector<tree> &) {
    tree construct = *slot;
    input_location = EXPR_LOCATION(construct);
    drop_unused_this(construct);
    Variables variables;
    each_source_node(&OMP_BODY(construct), [&](tree *node) {
      if ((VAR_P(*node) || TREE_CODE(*node) == PARM_DECL) && DECL_NAME(*node) && !is_number(TREE_TYPE(*node)))
        variables.insert(*node);
      return true;
    });
    Scope scope(function, input_location);
    ViewTranslator translator(construct, scope);
    for (tree variable : variables)
      if (!belongs_to_region(OMP_BODY(construct), variable))
        translator.translate(variable);
    translator.finish();
    if (translator.is_changed) {
      scope.add(construct);
      *slot = scope.finish();
    }
  });
}

} // namespace gpuld
