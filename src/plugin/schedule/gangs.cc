// Every gang runs the code outside gang loops, and gangs never wait for each other. So a construct that names no count
// gets one gang if it has no gang loop, or if it reads what a gang loop has reduced.
#include "plugin/schedule/gangs.h"

#include "format/kernels.h"
#include "format/launch.h"
#include "plugin/analysis/aliases.h"
#include "plugin/analysis/updates.h"
#include "plugin/gcc/places.h"
#include "plugin/model/report.h"
#include "plugin/read/read.h"
#include "plugin/schedule/levels.h"

namespace gpuld {

enum : uint32_t { USUAL_THREADS = 256, MOST_THREADS = 1024, MOST_WIDE_WORKERS = 15 };

static const omp_clause_code size_clauses[GOMP_DIM_MAX] = {OMP_CLAUSE_NUM_GANGS, OMP_CLAUSE_NUM_WORKERS,
                                                           OMP_CLAUSE_VECTOR_LENGTH};

static Statements counted_loops_in(tree code) {
  Statements loops;
  any_node(code, [&](tree node) {
    if (Construct::is_counted(node))
      loops.push_back(node);
    return false;
  });
  return loops;
}

static tree constant_count(tree size) {
  size = size ? fold(fold_convert(integer_type_node, tree_strip_any_location_wrapper(size))) : NULL_TREE;
  return size && TREE_CODE(size) == INTEGER_CST && tree_int_cst_sgn(size) > 0 ? size : NULL_TREE;
}

// NVIDIA's compilers take `vector(128)` outside `kernels` too, as the construct's size.
static void move_sizes(const Construct &construct) {
  for (tree loop : counted_loops_in(construct.scope))
    for (int level = 0; level < GOMP_DIM_MAX; level++)
      if (tree size =
              construct.clause(size_clauses[level]) ? NULL_TREE : constant_count(Construct::loops[loop].sizes[level]))
        push_clause(construct.node, size_clauses[level], size);
}

// The construct's only loop, if all else in it just computes values for that loop.
static tree find_only_work(const Construct &construct) {
  tree loop = NULL_TREE;
  unsigned loops = 0;
  bool does_more = false;
  each_node(&BIND_EXPR_BODY(construct.scope), [&](tree *node) {
    if (TREE_CODE(*node) == STATEMENT_LIST || TREE_CODE(*node) == BIND_EXPR)
      return true;
    tree scalar = assigned_scalar(*node);
    if (Construct::is_counted(*node))
      loop = *node, loops++;
    else if (scalar)
      does_more |= construct.resident.count(scalar) || !Effects(TREE_OPERAND(*node, 1)).is_pure();
    else
      does_more |= !DECL_P(*node) && !CONSTANT_CLASS_P(*node) && !label_of(*node) && !Effects(*node).is_pure();
    return false;
  });
  return loops == 1 && !does_more ? loop : NULL_TREE;
}

static Variables owned_by_gangs(const Construct &construct) {
  Variables owned;
  for (tree clause = construct.node ? OMP_CLAUSES(construct.node) : NULL_TREE; clause;
       clause = OMP_CLAUSE_CHAIN(clause))
    if ((OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_PRIVATE || OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_FIRSTPRIVATE) &&
        !scalar_item(clause))
      owned.insert(OMP_CLAUSE_DECL(clause));
  tree code = construct.node ? construct.scope : DECL_SAVED_TREE(construct.function);
  each_node(&code, [&](tree *node) {
    for (tree local = TREE_CODE(*node) == BIND_EXPR ? BIND_EXPR_VARS(*node) : NULL_TREE; local;
         local = DECL_CHAIN(local))
      if (VAR_P(local) && AGGREGATE_TYPE_P(TREE_TYPE(local)) && !is_global_var(local))
        owned.insert(local);
    return !Construct::is_counted(*node);
  });
  return owned;
}

static bool reads_total_of_gangs(const Construct &construct) {
  for (tree loop : counted_loops_in(construct.scope))
    for (const auto &total : Construct::loops[loop].levels &LEVEL_GANG ? reductions_of(loop) : Reductions())
      if (!find_item(OMP_CLAUSES(construct.node), OMP_CLAUSE_REDUCTION, total.first) &&
          reduction_operator(construct.scope, total.first, false) == ERROR_MARK &&
          Liveness(construct.scope, {total.first}).is_live_after(loop, total.first))
        return true;
  return false;
}

// OpenMP's threads share even a variable that is not mapped, where gangs would each have their own.
static bool counts_in_own_variable(const Construct &construct) {
  Effects effects(construct.scope);
  tree loop = find_only_work(construct);
  Effects inner(loop ? loop : construct.scope);
  return std::any_of(effects.atomic.begin(), effects.atomic.end(),
                     [&](tree scalar) { return !construct.resident.count(scalar) && !inner.declared.count(scalar); });
}

// Every gang would run the whole of a loop that was meant to be shared out: one that may end early, or an `auto` loop
// that has not been given the gangs. Where that holds a loop that names them, the source has asked for this.
static bool repeats_shared_loop(const Construct &construct) {
  auto names_gangs = [](tree node) {
    return Construct::is_counted(node) && Construct::loops[node].named_levels & LEVEL_GANG;
  };
  bool found = false;
  each_node(&BIND_EXPR_BODY(construct.scope), [&](tree *node) {
    if (!Construct::is_counted(*node))
      return true;
    const Loop &loop = Construct::loops[*node];
    if (loop.levels & LEVEL_GANG || !loop.directive || loop.sequential)
      return !(loop.levels & LEVEL_GANG);
    bool is_automatic = !loop.trusted && (names_gangs(*node) || !loop.named_levels);
    found |=
        !Effects(body_of(*node)).is_closed(construct.jumps) || (is_automatic && !any_node(body_of(*node), names_gangs));
    return false;
  });
  return found;
}

static void schedule_construct(Construct &construct) {
  Liveness liveness = liveness_within(construct);
  Scheduler scheduler(construct, liveness);
  Nest nest;
  nest.kernel = construct.location();
  nest.owned = owned_by_gangs(construct);
  nest.free_levels = construct.kind == Construct::PARALLEL ? ALL_LEVELS
                     : construct.node                      ? 0
                                                           : routine_levels(construct.function);
  report_construct(construct);
  if (construct.kind != Construct::PARALLEL) {
    scheduler.schedule(&BIND_EXPR_BODY(construct.scope), nest);
    Statements loops = counted_loops_in(construct.scope);
    if (construct.is_openmp() &&
        std::none_of(loops.begin(), loops.end(), [](tree loop) { return Construct::loops[loop].levels; }))
      offer_lanes(construct.function, false);
    return;
  }
  if (construct.is_openmp() && !construct.clause(OMP_CLAUSE_NUM_GANGS) && counts_in_own_variable(construct))
    push_clause(construct.node, OMP_CLAUSE_NUM_GANGS, integer_one_node);

  for (tree clause = OMP_CLAUSES(construct.node); clause; clause = OMP_CLAUSE_CHAIN(clause))
    if (OMP_CLAUSE_CODE(clause) == OMP_CLAUSE_REDUCTION && scalar_item(clause))
      nest.reductions[scalar_item(clause)] = OMP_CLAUSE_REDUCTION_CODE(clause);
  move_sizes(construct);
  tree only = find_only_work(construct), gangs = construct.clause(OMP_CLAUSE_NUM_GANGS);
  bool is_automatic = only && Construct::loops[only].directive && !Construct::loops[only].trusted;
  scheduler.only_work = !gangs || is_automatic ? only : NULL_TREE;
  scheduler.schedule(&BIND_EXPR_BODY(construct.scope), nest);
  if (repeats_shared_loop(construct)) {
    if (gangs)
      remove_clause(construct.node, gangs);
    push_clause(construct.node, OMP_CLAUSE_NUM_GANGS, integer_one_node);
    report_note(nest.kernel, "One gang, since each would run the whole of a loop");
  } else if (!gangs && reads_total_of_gangs(construct)) {
    push_clause(construct.node, OMP_CLAUSE_NUM_GANGS, integer_one_node);
    report_note(nest.kernel, "One gang, since the construct reads a total of its gang loop");
  }
}

void schedule_constructs() {
  for (Construct &construct : constructs)
    if (!std::exchange(construct.is_scheduled, true))
      schedule_construct(construct);
}

static uint32_t limited(const Construct &construct, const char *clause, uint32_t count, uint32_t most) {
  if (count > most)
    warning_at(construct.location(), 0, "%<%s(%u)%> is more than a GPU can give this kernel; using %u", clause, count,
               most);
  return std::min(count, most);
}

static bool uses_other_names(tree code) {
  Effects effects(code);
  return std::any_of(effects.accesses.begin(), effects.accesses.end(), [&](const Access &access) {
    tree object = root_of(access.place).object;
    while (EXPR_P(object) && TREE_CODE(object) != CALL_EXPR)
      object = TREE_OPERAND(object, 0);
    return DECL_P(object) && !effects.declared.count(object) && is_other_name(object);
  });
}

KernelShape shape_of_kernel(const Construct &construct, tree *nest) {
  KernelShape shape;
  shape.trusts_restrict = !uses_other_names(construct.scope);
  Statements parallel;
  unsigned routines = construct.kind == Construct::SERIAL ? 0 : routine_levels_in(construct.scope), used = 0;
  for (tree loop : counted_loops_in(construct.scope))
    if (Construct::loops[loop].levels)
      parallel.push_back(loop), used |= Construct::loops[loop].levels;
  // Inside a vector loop a routine has only its thread.
  if (parallel.size() == 1 && used & LEVEL_VECTOR && routines == routine_levels_in(parallel[0]))
    routines = 0;
  used |= routines;

  bool named[GOMP_DIM_MAX];
  for (int level = 0; level < GOMP_DIM_MAX; level++) {
    tree clause = construct.clause(size_clauses[level]);
    tree size = clause ? constant_count(OMP_CLAUSE_OPERAND(clause, 0)) : NULL_TREE;
    named[level] = clause;
    shape.dimensions[level] = size ? tree_to_uhwi(size) : 0;
  }
  uint32_t &gangs = shape.dimensions[GOMP_DIM_GANG], &workers = shape.dimensions[GOMP_DIM_WORKER],
           &lanes = shape.dimensions[GOMP_DIM_VECTOR];
  if (!named[GOMP_DIM_GANG] && !(used & LEVEL_GANG))
    gangs = 1;
  *nest = NULL_TREE;
  if (!(used & ~LEVEL_GANG) && !named[GOMP_DIM_WORKER] && !named[GOMP_DIM_VECTOR]) {
    shape.flags |= KERNEL_THIN;
    shape.most_threads = USUAL_THREADS;
    workers = lanes = 1;
    return shape;
  }
  lanes = limited(construct, "vector_length", ROUND_UP(lanes, WARP_SIZE), MOST_THREADS);
  if (parallel.size() == 1 && !routines && (used & LEVEL_GANG) && (used & LEVEL_VECTOR) && !named[GOMP_DIM_GANG] &&
      !named[GOMP_DIM_WORKER] && (!named[GOMP_DIM_VECTOR] || pow2p_hwi(lanes))) {
    *nest = parallel[0];
    shape.flags |= KERNEL_NEST;
    shape.most_threads = lanes ? lanes : USUAL_THREADS;
    workers = 1;
    return shape;
  }
  if (!named[GOMP_DIM_VECTOR] && (named[GOMP_DIM_WORKER] ? workers != 1 : used & LEVEL_WORKER))
    lanes = WARP_SIZE;
  if (!named[GOMP_DIM_WORKER])
    workers = used & LEVEL_WORKER && lanes ? std::max<uint32_t>(USUAL_THREADS / lanes, 1) : 1;
  if (lanes)
    workers =
        limited(construct, "num_workers", workers,
                std::min<uint32_t>(MOST_THREADS / lanes, lanes > WARP_SIZE ? MOST_WIDE_WORKERS : uint32_t{WARP_SIZE}));
  // A size that only the launch knows must make do with what the registers allow. Most are small, and to be ready for
  // the largest would leave each thread a quarter of its registers.
  shape.most_threads = lanes * workers > WARP_SIZE ? lanes * workers : USUAL_THREADS;
  return shape;
}

} // namespace gpuld
