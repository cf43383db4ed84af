// Reading and building the GENERIC that mentions arrays.
#ifndef GPULD_PLUGIN_GCC_PLACES_H
#define GPULD_PLUGIN_GCC_PLACES_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

// `visit` takes a `tree *`, may replace the node, and returns whether to go inside. Shared nodes are seen each time.
template <typename Visitor> void each_source_node(tree *root, Visitor visit) {
  auto step = [](tree *node, int *descend, void *data) {
    *descend = !TYPE_P(*node) && (*static_cast<Visitor *>(data))(node);
    if (*descend && TREE_CODE(*node) == DECL_EXPR && VAR_P(DECL_EXPR_DECL(*node)))
      each_source_node(&DECL_INITIAL(DECL_EXPR_DECL(*node)), *static_cast<Visitor *>(data));
    return NULL_TREE;
  };
  walk_tree(root, step, &visit, nullptr);
}

// Null unless the node is an OpenACC construct, loop or `enter data`, or a `target`.
tree *clauses_of(tree node);
// Null unless it is a directive that maps or moves data.
tree *data_clauses_of(tree node);
// For one of those.
bool is_openmp_directive(tree node);
// Calls `visit(tree *, around)` on compute constructs and on OpenMP's `target`. `around` are the clauses of the data
// constructs that each one is in.
template <typename Visitor> void each_compute_construct(tree *code, const std::vector<tree> &around, Visitor visit) {
  each_source_node(code, [&](tree *node) {
    if (TREE_CODE(*node) == OACC_DATA || TREE_CODE(*node) == OMP_TARGET_DATA) {
      std::vector<tree> inner = around;
      inner.push_back(OMP_CLAUSES(*node));
      each_compute_construct(&OMP_BODY(*node), inner, visit);
    } else if (is_region(*node)) {
      visit(node, around);
    } else {
      return true;
    }
    return false;
  });
}
bool has_clause(tree node, omp_clause_code code);
tree push_clause(tree node, omp_clause_code code, tree operand);
// Inserts the clause that says how code reaches the data of `clause`, which starts `bias` bytes after `pointer`'s
// target.
void add_follower(tree clause, gomp_map_kind kind, tree pointer, tree bias = size_zero_node);
void remove_clause(tree node, tree clause);
// Whether the code declares the variable, or makes it private.
bool belongs_to_region(tree code, tree variable);
// The loop that is all of a construct's body, or null.
tree only_loop(tree body);

// The variable whose data an element, an address or a section belongs to; or null.
tree variable_of(tree expression);
// The array that a variable is, or that a reference or a Fortran dummy stands for; or null. Never a descriptor.
tree array_type_of(tree variable);
// The type of the descriptor that a Fortran variable is or refers to, or null.
tree descriptor_type_of(tree variable);
// For a descriptor's type. Void if the elements have no constant size.
tree descriptor_element_type(tree type);
// The address at which a variable's data starts.
tree data_address(tree variable);
tree object_at(tree address, tree type);

// Leaves alone the constructs that make the variable private.
void replace_variable(tree *code, tree variable, tree replacement);
// The front ends share nodes between statements. After this, a change to the code changes nothing outside it.
void unshare_references(tree *code);
// Makes `*code` use the data at `address`, a variable, in place of that of `variable`.
void redirect_data(tree *code, tree variable, tree address);

// A scope that is built statement by statement.
class Scope {
public:
  Scope(tree function, location_t location) : function(function), location(location) {}

  tree declare(tree type, const char *name);
  tree define(const char *name, tree value);
  void add(tree statement);
  void assign(tree target, tree value);
  // Makes a clause reach its item through a temporary, so that GCC does not relate it to the others.
  void hide_item(tree clause);
  tree finish();
  // Ends the scope with a statement, and puts it in that statement's place.
  void enclose(tree *statement);

private:
  tree function;
  location_t location;
  tree variables = NULL_TREE, statements = NULL_TREE;
};

// Runs `cleanup` whenever the function returns.
void add_cleanup(tree function, tree cleanup);

} // namespace gpuld

#endif
