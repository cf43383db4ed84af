// The host never reads a scalar that queued work has yet to copy back: a launch that assigns one is waited for.
#include "plugin/kernels/launches.h"

#include "plugin/data/clauses.h"
#include "plugin/model/report.h"

namespace gpuld {

static const struct {
  unsigned level;
  omp_clause_code on_construct;
} dimensions[] = {{LEVEL_GANG, OMP_CLAUSE_NUM_GANGS},
                  {LEVEL_WORKER, OMP_CLAUSE_NUM_WORKERS},
                  {LEVEL_VECTOR, OMP_CLAUSE_VECTOR_LENGTH}};

// Makes the queue `waiter`, or the host if that is null, wait for another.
static tree wait_for(tree waiter, tree awaited) {
  return build_call_expr_loc(input_location, builtin_decl_explicit(BUILT_IN_GOACC_WAIT), 3,
                             waiter ? waiter : build_int_cst(integer_type_node, GOMP_ASYNC_SYNC), integer_one_node,
                             awaited);
}

Launcher::Launcher(Construct &launched, const Liveness &live, tree prologue, std::vector<Construct> &made)
    : region(launched), liveness(live), parts(made) {
  Statements start;
  auto evaluate = [&](tree clause, tree type) {
    tree value = clause ? fold(fold_convert(type, OMP_CLAUSE_OPERAND(clause, 0))) : NULL_TREE;
    if (!value || TREE_CODE(value) == INTEGER_CST)
      return value;
    start.push_back(assign(declare(prologue, new_variable(type)), value));
    return BIND_EXPR_VARS(prologue);
  };
  if (tree clause = region.clause(OMP_CLAUSE_IF)) {
    tree &test = OMP_CLAUSE_IF_EXPR(clause);
    test = build2(NE_EXPR, boolean_type_node, test, build_zero_cst(TREE_TYPE(test)));
    condition = evaluate(clause, boolean_type_node);
  }
  queue = evaluate(region.clause(OMP_CLAUSE_ASYNC), integer_type_node);
  for (const auto &dimension : dimensions)
    sizes[dimension.on_construct] = evaluate(region.clause(dimension.on_construct), integer_type_node);
  for (tree clause = OMP_CLAUSES(region.node); clause; clause = OMP_CLAUSE_CHAIN(clause)) {
    if (OMP_CLAUSE_CODE(clause) != OMP_CLAUSE_WAIT)
      continue;
    tree awaited = evaluate(clause, integer_type_node);
    // Code that a false `if` keeps on the host cannot leave the waiting to a queue.
    tree waiter = queue && condition ? build3(COND_EXPR, integer_type_node, condition, queue,
                                              build_int_cst(integer_type_node, GOMP_ASYNC_SYNC))
                                     : queue;
    start.push_back(wait_for(waiter, awaited));
  }
  prepend(prologue, start);
}

Statements Launcher::wait() const {
  return queue ? Statements{wait_for(NULL_TREE, queue)} : Statements{};
}

Statements Launcher::launch(tree_code kind, const Statements &code, tree clauses, tree result) {
  location_t location = input_location;
  copy_clauses(region, OMP_CLAUSE_MAP, &clauses);
  copy_clauses(region, OMP_CLAUSE_DEFAULT, &clauses);
  if (condition)
    OMP_CLAUSE_IF_MODIFIER(add_clause(&clauses, OMP_CLAUSE_IF, condition, location)) = ERROR_MARK;
  if (queue)
    add_clause(&clauses, OMP_CLAUSE_ASYNC, queue, location);

  Effects effects(code);
  tree body = new_scope(code);
  bool copies_back = false;
  for (tree scalar : effects.used()) {
    if (effects.declared.count(scalar) || has_attribute(scalar, "oacc declare target"))
      continue;
    bool changed = effects.changes(scalar), resident = region.resident.count(scalar);
    // Gangs must share what a parallel loop changes, even if nothing reads it afterwards.
    bool kept = changed && (kind == OACC_PARALLEL || scalar == result || liveness.is_live_after(code.back(), scalar));
    if (resident || kept)
      map_scalar(&clauses, scalar, changed ? GOMP_MAP_TOFROM : GOMP_MAP_TO, location);
    else if (region.temporary_arrays.count(scalar))
      unit.origins.insert({keep(add_clause(&clauses, OMP_CLAUSE_FIRSTPRIVATE, scalar, location)), {"", true}});
    copies_back |= kept && !resident;
  }
  map_scalar_targets(effects);

  tree construct = new_construct(kind, clauses, body, location);
  note_launch(construct, region.location());
  launches++;
  Construct part;
  part.kind = kind == OACC_SERIAL ? Construct::SERIAL : Construct::PARALLEL;
  part.function = region.function, part.node = construct, part.scope = body, part.is_scheduled = true;
  for (tree scalar : effects.changed())
    if (!effects.declared.count(scalar))
      part.resident.insert(scalar);
  parts.push_back(part);
  Statements out = copies_back ? wait() : Statements();
  out.insert(out.begin(), construct);
  return out;
}

Statements Launcher::parallel(tree loop) {
  input_location = EXPR_LOCATION(loop);
  tree clauses = NULL_TREE;
  for (int index = 0; index < GOMP_DIM_MAX; index++) {
    tree size = NULL_TREE;
    bool used = false;
    Effects effects(loop);
    any_node(loop, [&](tree node) {
      const Loop *facts = region.is_counted(node) ? &region.loops[node] : nullptr;
      if (facts && (facts->levels & dimensions[index].level)) {
        used = true;
        size = facts->sizes[index] && !effects.may_change(facts->sizes[index]) ? facts->sizes[index] : size;
      }
      return false;
    });
    size = sizes[dimensions[index].on_construct] ? sizes[dimensions[index].on_construct] : size;
    if (size && used)
      add_clause(&clauses, dimensions[index].on_construct, fold_convert(integer_type_node, unshare_expr(size)),
                 input_location);
  }
  return launch(OACC_PARALLEL, {loop}, clauses, NULL_TREE);
}

Statements Launcher::serial(const Statements &code, tree result) {
  input_location = region.location();
  for (auto statement = code.rbegin(); statement != code.rend(); ++statement)
    input_location = EXPR_LOC_OR_LOC(*statement, input_location);
  report_serial_launch(input_location);
  return launch(OACC_SERIAL, code, NULL_TREE, result);
}

} // namespace gpuld
