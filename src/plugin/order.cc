// GCC takes `auto` in a `parallel` construct for `independent`, and gives a `serial` construct 32 vector lanes. Either
// way a loop whose iterations depend on each other silently goes wrong. On a GPU its `tile` cuts the nest into runs of
// iterations, and a run that crosses the end of a row gets indices beyond the loops' limits.
#include "plugin/order.h"

#include "plugin/gcc/places.h"

namespace gpuld {

void make_sequential(tree loop) {
  for (omp_clause_code code :
       {OMP_CLAUSE_GANG, OMP_CLAUSE_WORKER, OMP_CLAUSE_VECTOR, OMP_CLAUSE_INDEPENDENT, OMP_CLAUSE_AUTO, OMP_CLAUSE_SEQ})
    if (tree clause = omp_find_clause(OMP_FOR_CLAUSES(loop), code))
      remove_clause(loop, clause);
  push_clause(loop, OMP_CLAUSE_SEQ, NULL_TREE);
}

// GCC takes `vector(128)` only in `kernels`. NVIDIA's compilers take it anywhere, as the construct's size.
static void move_sizes(tree loop, tree construct) {
  static const std::pair<omp_clause_code, omp_clause_code> levels[] = {{OMP_CLAUSE_GANG, OMP_CLAUSE_NUM_GANGS},
                                                                       {OMP_CLAUSE_WORKER, OMP_CLAUSE_NUM_WORKERS},
                                                                       {OMP_CLAUSE_VECTOR, OMP_CLAUSE_VECTOR_LENGTH}};
  for (const auto &level : levels) {
    tree clause = omp_find_clause(OMP_FOR_CLAUSES(loop), level.first);
    tree size = clause ? std::exchange(OMP_CLAUSE_OPERAND(clause, 0), NULL_TREE) : NULL_TREE;
    size = size ? fold(fold_convert(integer_type_node, tree_strip_any_location_wrapper(size))) : NULL_TREE;
    if (size && TREE_CODE(size) == INTEGER_CST && construct && TREE_CODE(construct) == OACC_PARALLEL &&
        !has_clause(construct, level.second))
      push_clause(construct, level.second, size);
  }
}

// Beside `tile`, one level speaks for only the tiles or their elements, and leaves the others' to the compiler.
static void collapse_tiles(tree loop) {
  tree tile = omp_find_clause(OMP_FOR_CLAUSES(loop), OMP_CLAUSE_TILE);
  if (!tile)
    return;
  remove_clause(loop, tile);
  if (tree collapse = omp_find_clause(OMP_FOR_CLAUSES(loop), OMP_CLAUSE_COLLAPSE))
    remove_clause(loop, collapse);
  push_clause(loop, OMP_CLAUSE_COLLAPSE, build_int_cst(integer_type_node, TREE_VEC_LENGTH(OMP_FOR_INIT(loop))));
  std::vector<tree> levels;
  for (omp_clause_code code : {OMP_CLAUSE_GANG, OMP_CLAUSE_WORKER, OMP_CLAUSE_VECTOR})
    if (tree clause = omp_find_clause(OMP_FOR_CLAUSES(loop), code))
      levels.push_back(clause);
  if (levels.size() == 1)
    remove_clause(loop, levels[0]);
}

static void visit(tree *code, tree construct) {
  each_node(code, [&](tree *node) {
    if (is_compute_construct(*node)) {
      if (TREE_CODE(*node) != OACC_KERNELS)
        visit(&OMP_BODY(*node), *node);
      return false;
    }
    if (TREE_CODE(*node) != OACC_LOOP)
      return true;
    if (!has_clause(*node, OMP_CLAUSE_AUTO))
      move_sizes(*node, construct);
    collapse_tiles(*node);
    if (construct && TREE_CODE(construct) == OACC_SERIAL) {
      make_sequential(*node);
    } else if (has_clause(*node, OMP_CLAUSE_AUTO)) {
      warning_at(EXPR_LOCATION(*node), 0, "this loop runs serially: %<auto%> is analysed only inside %<kernels%>");
      make_sequential(*node);
      // Every gang would run the whole loop.
      tree gangs = construct ? omp_find_clause(OMP_CLAUSES(construct), OMP_CLAUSE_NUM_GANGS) : NULL_TREE;
      if (gangs && only_loop(OMP_BODY(construct)) == *node)
        remove_clause(construct, gangs);
    }
    return true;
  });
}

void keep_loops_in_order(tree function) {
  visit(&DECL_SAVED_TREE(function), NULL_TREE);
}

} // namespace gpuld
