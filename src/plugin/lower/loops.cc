// Threads share out a loop's counter, never its index:
//
//     enter(loop, count);  for (counter = start(loop); counter < count; counter = advance(loop, counter)) body;
//     leave(loop)
//
// On the host `start` is 0 and `advance` adds 1. Merged loops are one such loop over the product of their counts; but
// in a KERNEL_NEST they stay a nest, with a loop for each axis of the grid, and need no division.
#include "plugin/lower/loops.h"

#include "format/kernels.h"
#include "plugin/gcc/places.h"
#include "plugin/lower/array_reductions.h"
#include "plugin/lower/privates.h"
#include "plugin/lower/totals.h"
#include "plugin/model/hints.h"
#include "plugin/schedule/gangs.h"

namespace gpuld {

// A loop this short, once unrolled, finds its private arrays in registers and its tables as constants.
constexpr uint64_t LONGEST_UNROLLED = 32;
constexpr uint64_t MOST_UNROLLED_ELEMENTS = 512;

struct Position {
  Mode mode;
  bool is_in_gang_loop;
};

static void lower_code(Lowering &lowering, tree *code, Position position);

static void lower_statements(Lowering &lowering, Statements &statements, Position position) {
  for (tree &statement : statements)
    lower_code(lowering, &statement, position);
}

static bool is_worth_unrolling(tree loop) {
  if (!tree_fits_uhwi_p(count_of(loop)) || tree_to_uhwi(count_of(loop)) > LONGEST_UNROLLED)
    return false;
  uint64_t elements = 0;
  bool has_local_array = false,
       is_innermost = !any_node(body_of(loop), [&](tree node) {
         tree array = TREE_CODE(node) == ARRAY_REF ? TREE_OPERAND(node, 0) : NULL_TREE;
         elements += array != NULL_TREE;
         has_local_array |= array && VAR_P(array) && (!is_global_var(array) || TREE_READONLY(array));
         return TREE_CODE(node) == LOOP_EXPR || TREE_CODE(node) == OACC_LOOP;
       });
  return is_innermost && has_local_array && elements * tree_to_uhwi(count_of(loop)) <= MOST_UNROLLED_ELEMENTS;
}

// The index is stepped in its own type, as in the source, where an optimiser knows that it does not wrap around.
static tree serial_loop(tree loop) {
  tree body = body_of(loop), counter = counter_of(loop), index = Construct::loops[loop].index;
  Statements list = statements_in(body), first, between;
  auto sets_index = std::find_if(list.begin(), list.end(), [&](tree part) { return assigned_scalar(part) == index; });
  if (dimensions_of(loop) > 1)
    return plain_loop(loop, {body});
  tree scope = new_scope({});
  if (index && sets_index != list.end() && TYPE_PRECISION(TREE_TYPE(index)) == TYPE_PRECISION(integer_type_node)) {
    tree type = TREE_TYPE(index), wrapping = unsigned_type_for(type), &value = TREE_OPERAND(*sets_index, 1);
    auto value_at = [&](int round) {
      return fold_convert(wrapping, simplify_replace_tree(unshare_expr(value), counter, count_constant(round)));
    };
    tree step = hold(scope, first, fold_convert(type, fold_build2(MINUS_EXPR, wrapping, value_at(1), value_at(0))));
    tree running = declare(scope, new_variable(type, index));
    first.push_back(assign(running, value_at(0)));
    between = {assign(running, build2(PLUS_EXPR, type, running, step))};
    value = running;
    if (!mentions(body, counter))
      counter = new_variable(wrapping);
  }
  if (is_worth_unrolling(loop))
    prepend(body, {mark(MARK_UNROLL, void_type_node, {})});
  first.push_back(repeat(counter, count_of(loop), {body}, between));
  BIND_EXPR_BODY(scope) = sequence(first);
  return scope;
}

// The dimensions of a loop along each axis, the slowest first.
static std::vector<std::vector<int>> lay_dimensions(tree loop, bool is_nest) {
  int contiguous = Construct::loops[loop].contiguous, rival = is_nest ? Construct::loops[loop].rival : -1;
  std::vector<std::vector<int>> axes = {{contiguous}};
  if (rival >= 0)
    axes.push_back({rival});
  for (int dimension = dimensions_of(loop); dimension-- > 0;) {
    if (dimension == contiguous || dimension == rival)
      continue;
    if (is_nest && axes.size() < 3)
      axes.emplace_back();
    axes.back().insert(axes.back().begin(), dimension);
  }
  return axes;
}

static tree unsigned_arithmetic(tree_code code, tree left, tree right) {
  tree type = unsigned_type_for(count_type());
  return fold_build2(code, type, fold_convert(type, left), fold_convert(type, right));
}

// Sets the counters of the dimensions along one axis.
static void set_counters(tree loop, const std::vector<int> &dimensions, tree position, tree scope, Statements &out) {
  for (size_t at = dimensions.size(); --at > 0;) {
    tree width = count_of(loop, dimensions[at]);
    tree quotient = hold(scope, out, fold_convert(count_type(), unsigned_arithmetic(TRUNC_DIV_EXPR, position, width)));
    out.push_back(assign(declare(scope, counter_of(loop, dimensions[at])),
                         count_arithmetic(MINUS_EXPR, position, count_arithmetic(MULT_EXPR, quotient, width))));
    position = quotient;
  }
  out.push_back(assign(declare(scope, counter_of(loop, dimensions[0])), position));
}

// The loop along one axis.
static tree strided_loop(size_t number_of_loop, size_t axis, tree position, tree count, tree body) {
  auto ask = [&](Marker marker, tree result, std::vector<tree> arguments) {
    arguments.insert(arguments.begin(), {number(number_of_loop), number(axis)});
    return mark(marker, result, arguments);
  };
  tree done = create_artificial_label(input_location);
  Statements round = {when(ask(MARK_IS_WITHIN, boolean_type_node, {}), {body}),
                      assign(position, ask(MARK_ADVANCE, count_type(), {position})),
                      when(invert_truthvalue(ask(MARK_GOES_ON, boolean_type_node, {position, count})), {jump(done)})};
  return sequence({assign(position, ask(MARK_START, count_type(), {})),
                   when(ask(MARK_BEGINS, boolean_type_node, {position, count}), {forever(round)}), place_label(done)});
}

// So that even one thread shows whether the order of the iterations matters.
static void reverse(tree loop) {
  for (int dimension = 0; dimension < dimensions_of(loop); dimension++) {
    tree counter = counter_of(loop, dimension);
    tree last = count_arithmetic(MINUS_EXPR, count_of(loop, dimension), count_constant(1));
    replace_scalar(&body_of(loop), counter, count_arithmetic(MINUS_EXPR, last, counter));
  }
}

// Adds the markers around the iterations to `holder`, and returns the iterations.
static tree spread(const Lowering &lowering, tree loop, Holder &holder) {
  const Loop &facts = Construct::loops[loop];
  bool is_nest = loop == lowering.nest;
  std::vector<std::vector<int>> axes = lay_dimensions(loop, is_nest);
  for (int dimension = 0; dimension < dimensions_of(loop); dimension++)
    count_of(loop, dimension) = hold(holder.outer_scope, holder.before, count_of(loop, dimension));
  if (!tuning.ascending)
    reverse(loop);
  std::vector<tree> arguments = {number(holder.loop)};
  for (size_t axis = 0; axis < axes.size(); axis++) {
    tree count = count_constant(1);
    for (int dimension : axes[axis])
      count = count_arithmetic(MULT_EXPR, count, count_of(loop, dimension));
    arguments.push_back(hold(holder.outer_scope, holder.before, count));
    loop_shapes[holder.loop].tiles[axis] = facts.tiles[axes[axis].back()];
  }
  loop_shapes[holder.loop].transposes = is_nest && facts.rival >= 0;
  loop_shapes[holder.loop].axes = is_nest ? static_cast<int>(axes.size()) : 0;
  holder.before.push_back(mark(MARK_ENTER, void_type_node, arguments));
  holder.end.push_back(mark(MARK_LEAVE, void_type_node, {number(holder.loop)}));
  tree scope = new_scope({});
  Statements positions, iteration;
  for (const std::vector<int> &dimensions : axes) {
    positions.push_back(declare(scope, new_variable(count_type())));
    set_counters(loop, dimensions, positions.back(), scope, iteration);
  }
  tree &code = BIND_EXPR_BODY(scope) = sequence({sequence(iteration), body_of(loop)});
  for (size_t axis = 0; axis < axes.size(); axis++)
    code = strided_loop(holder.loop, axis, positions[axis], arguments[axis + 1], code);
  return scope;
}

static tree lower_loop(Lowering &lowering, tree loop, Position outside) {
  const Loop &facts = Construct::loops[loop];
  input_location = EXPR_LOCATION(loop);
  Holder holder = {&OMP_FOR_CLAUSES(loop), &body_of(loop), new_scope({}), nullptr, facts.levels, loop_shapes.size()};
  holder.outer_scope = holder.scope;
  LoopShape shape;
  shape.levels = facts.levels, shape.gang_dimension = facts.gang_dimension,
  shape.is_in_gang_loop = outside.is_in_gang_loop;
  loop_shapes.push_back(shape);
  holder.inside = shape.mode_inside(outside.mode);
  Position inside = {holder.inside, outside.is_in_gang_loop || (facts.levels & LEVEL_GANG)};

  reduce_scalars(lowering, holder);
  std::vector<Redirection> arrays = reduce_arrays(lowering, holder);
  make_private(lowering, holder);
  tree serial = facts.levels ? NULL_TREE : serial_loop(loop);
  lower_code(lowering, &body_of(loop), inside);
  for (const Redirection &array : arrays)
    redirect_data(&BIND_EXPR_BODY(body_of(loop)), array.variable, array.address);
  for (Statements *part : {&holder.before, &holder.after})
    lower_statements(lowering, *part, outside);
  for (Statements *part : {&holder.start, &holder.end})
    lower_statements(lowering, *part, inside);
  input_location = EXPR_LOCATION(loop);
  tree iterations = serial ? serial : spread(lowering, loop, holder);
  BIND_EXPR_BODY(holder.scope) = sequence(
      {sequence(holder.before), sequence(holder.start), iterations, sequence(holder.end), sequence(holder.after)});
  return holder.scope;
}

static void lower_code(Lowering &lowering, tree *code, Position position) {
  each_node(code, [&](tree *node) {
    for (tree local = TREE_CODE(*node) == BIND_EXPR ? BIND_EXPR_VARS(*node) : NULL_TREE; local;
         local = DECL_CHAIN(local))
      if (VAR_P(local) && AGGREGATE_TYPE_P(TREE_TYPE(local)) && !DECL_ARTIFICIAL(local) && !is_global_var(local))
        set_home(local, position.mode);
    if (TREE_CODE(*node) == OACC_CACHE)
      *node = build_empty_stmt(input_location);
    if (TREE_CODE(*node) != OACC_LOOP || !Construct::is_counted(*node))
      return true;
    *node = lower_loop(lowering, *node, position);
    return false;
  });
}

static void arrange_gangs(Lowering &lowering) {
  const tree *counts = directive_hints[lowering.construct.node].gangs;
  if (!counts[0] || integer_onep(OMP_CLAUSE_OPERAND(lowering.construct.clause(OMP_CLAUSE_NUM_GANGS), 0)))
    return;
  std::vector<tree> arguments(2);
  for (int dimension = 0; dimension < 2; dimension++)
    arguments[dimension] = from_host(lowering, fold_convert(integer_type_node, counts[dimension]));
  lowering.whole.start.push_back(mark(MARK_ARRANGE_GANGS, void_type_node, arguments));
}

// Returns what takes the construct's place.
static tree lower_kernel(Construct &construct) {
  Lowering lowering(construct);
  Holder &whole = lowering.whole;
  lowering.shape = shape_of_kernel(construct, &lowering.nest);
  Position top = {lowering.shape.flags & KERNEL_THIN ? MODE_THREAD : MODE_GANG, false};
  whole = {&OMP_CLAUSES(construct.node), &BIND_EXPR_BODY(construct.scope), construct.scope, new_scope({}), LEVEL_GANG};
  whole.inside = top.mode;
  whole.start = {mark(MARK_KERNEL, void_type_node, {number(kernel_shapes.size())})};
  size_t kernel = kernel_shapes.size();
  kernel_shapes.emplace_back();
  arrange_gangs(lowering);

  reduce_scalars(lowering, whole);
  std::vector<Redirection> arrays = reduce_arrays(lowering, whole);
  make_private(lowering, whole);
  lower_code(lowering, &construct.scope, top);
  for (const Redirection &array : arrays)
    redirect_data(whole.code, array.variable, array.address);
  input_location = construct.location();
  finish_totals(lowering);
  for (Statements *part : {&whole.start, &whole.end})
    lower_statements(lowering, *part, top);
  kernel_shapes[kernel] = lowering.shape;
  if (tree gangs = construct.is_openmp() ? construct.clause(OMP_CLAUSE_NUM_GANGS) : NULL_TREE)
    remove_clause(construct.node, gangs);
  *whole.code = sequence({sequence(whole.start), *whole.code, sequence(whole.end)});
  BIND_EXPR_BODY(whole.outer_scope) = sequence({sequence(whole.before), construct.node, sequence(whole.after)});
  return whole.before.empty() ? construct.node : whole.outer_scope;
}

void lower_constructs() {
  std::map<tree, tree> replacements;
  for (Construct &construct : constructs) {
    input_location = construct.location();
    if (construct.node) {
      replacements[construct.node] = lower_kernel(construct);
      continue;
    }
    Lowering lowering(construct);
    Mode top = routine_levels(construct.function) ? MODE_GANG : MODE_THREAD;
    lower_code(lowering, &DECL_SAVED_TREE(construct.function), {top, false});
  }
  if (!replacements.empty())
    replace_nodes(&DECL_SAVED_TREE(current_function_decl), replacements);
}

} // namespace gpuld
