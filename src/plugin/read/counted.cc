// A loop becomes `first = ...; count = ...; the counted loop; index = first + count * step`, and its body gets an index
// of its own. Later steps remove the last assignment if nothing reads it, and the temporaries if they can.
#include "plugin/read/counted.h"

#include "plugin/analysis/aliases.h"
#include "plugin/analysis/effects.h"
#include "plugin/model/hints.h"
#include "plugin/read/jumps.h"
#include "plugin/read/strides.h"
#include "plugin/read/temporaries.h"

namespace gpuld {

namespace {

// The values that a loop gives its index.
struct Progression {
  tree index = NULL_TREE; // a scalar
  tree first = NULL_TREE, step = NULL_TREE;
  tree count = NULL_TREE;      // if the loop has one already. Otherwise it runs while
  tree_code test = ERROR_MARK; // `index <test> limit`
  tree limit = NULL_TREE;
  bool until_equal = false; // the test was `!=`
};

} // namespace

// `i + 0xffffffff` is how unsigned arithmetic subtracts one.
static tree as_signed(tree step) {
  return fold_convert(count_type(), fold_convert(signed_type_for(TREE_TYPE(step)), step));
}

tree step_of(tree statement, tree scalar) {
  tree_code code = TREE_CODE(statement);
  if (code == PREINCREMENT_EXPR || code == POSTINCREMENT_EXPR || code == PREDECREMENT_EXPR ||
      code == POSTDECREMENT_EXPR) {
    tree amount = fold_convert(count_type(), TREE_OPERAND(statement, 1));
    bool up = code == PREINCREMENT_EXPR || code == POSTINCREMENT_EXPR;
    return scalar_of(TREE_OPERAND(statement, 0)) != scalar ? NULL_TREE
           : up                                            ? amount
                                                           : fold_build1(NEGATE_EXPR, count_type(), amount);
  }
  if (assigned_scalar(statement) != scalar)
    return NULL_TREE;
  tree sum = without_conversions(TREE_OPERAND(statement, 1));
  code = TREE_CODE(sum);
  if ((code != PLUS_EXPR && code != POINTER_PLUS_EXPR && code != MINUS_EXPR) || FLOAT_TYPE_P(TREE_TYPE(sum)))
    return NULL_TREE;
  tree left = TREE_OPERAND(sum, 0), right = TREE_OPERAND(sum, 1);
  if (code == PLUS_EXPR && scalar_of(without_conversions(right)) == scalar)
    std::swap(left, right);
  if (scalar_of(without_conversions(left)) != scalar || mentions(right, scalar))
    return NULL_TREE;
  return code == MINUS_EXPR ? fold_build1(NEGATE_EXPR, count_type(), as_signed(right)) : as_signed(right);
}

// Reads `index <test> limit`, either way round.
static bool read_test(Progression &loop, tree_code test, tree comparison) {
  tree left = TREE_OPERAND(comparison, 0), right = TREE_OPERAND(comparison, 1);
  if (scalar_of(without_conversions(right)) == loop.index) {
    std::swap(left, right);
    test = swap_tree_comparison(test);
  }
  loop.until_equal = test == NE_EXPR;
  if (test == NE_EXPR && (integer_onep(loop.step) || integer_minus_onep(loop.step)))
    test = integer_onep(loop.step) ? LT_EXPR : GT_EXPR;
  loop.test = test;
  loop.limit = right;
  return scalar_of(without_conversions(left)) == loop.index && !mentions(right, loop.index) &&
         TYPE_PRECISION(TREE_TYPE(left)) >= TYPE_PRECISION(TREE_TYPE(value_of(loop.index))) &&
         TYPE_PRECISION(TREE_TYPE(left)) <= TYPE_PRECISION(count_type()) &&
         (test == LT_EXPR || test == LE_EXPR || test == GT_EXPR || test == GE_EXPR);
}

static bool counts_up(const Progression &loop) {
  return loop.test == LT_EXPR || loop.test == LE_EXPR;
}

static tree at_least_zero(tree count) {
  count = fold_convert(count_type(), count);
  return TREE_CODE(count) == INTEGER_CST ? count_arithmetic(MAX_EXPR, count, count_constant(0))
                                         : build2(MAX_EXPR, count_type(), count, count_constant(0));
}

// The distance between two 64-bit numbers, or its sum with the step, may not fit in a count.
static tree count_long_strides(const Progression &loop, tree low, tree high, tree step) {
  tree type = unsigned_type_for(count_type());
  bool is_strict = loop.test == LT_EXPR || loop.test == GT_EXPR;
  auto compute = [&](tree_code code, tree left, tree right) {
    return fold_build2(code, type, fold_convert(type, unshare_expr(left)), fold_convert(type, unshare_expr(right)));
  };
  tree distance = compute(MINUS_EXPR, compute(MINUS_EXPR, high, low), count_constant(is_strict));
  tree runs = fold_build2(is_strict ? LT_EXPR : LE_EXPR, boolean_type_node, unshare_expr(low), unshare_expr(high));
  tree count = compute(PLUS_EXPR, compute(TRUNC_DIV_EXPR, distance, compute(MAX_EXPR, step, count_constant(1))),
                       count_constant(1));
  return at_least_zero(compute(MULT_EXPR, count, runs));
}

static tree count_iterations(const Progression &loop, tree first, tree step) {
  if (loop.count)
    return at_least_zero(loop.count);
  tree type = TREE_TYPE(loop.limit), low = fold_convert(type, first), high = loop.limit;
  if (!counts_up(loop)) {
    std::swap(low, high);
    step = fold_build1(NEGATE_EXPR, count_type(), step);
  }
  tree distance = count_arithmetic(MINUS_EXPR, high, low);
  // The index may wrap around to reach its limit, as in `for (size_t i = n - 1; i != -1; i--)`.
  tree index_type = TREE_TYPE(value_of(loop.index));
  if (loop.until_equal && INTEGRAL_TYPE_P(index_type) && !integer_zerop(low) &&
      (TYPE_UNSIGNED(index_type) || TYPE_PRECISION(index_type) < TYPE_PRECISION(integer_type_node)))
    return at_least_zero(fold_convert(unsigned_type_for(index_type), distance));
  if (loop.test == LT_EXPR || loop.test == GT_EXPR)
    distance = count_arithmetic(MINUS_EXPR, distance, count_constant(1));
  if (TYPE_PRECISION(type) == TYPE_PRECISION(count_type()) && !integer_onep(step))
    return count_long_strides(loop, low, high, step);
  tree count = count_arithmetic(TRUNC_DIV_EXPR, count_arithmetic(PLUS_EXPR, distance, step), step);
  // An unsigned start above every signed number would otherwise pass for a negative one.
  if (TYPE_UNSIGNED(type) && TYPE_PRECISION(type) == TYPE_PRECISION(count_type()) && !tree_fits_shwi_p(low))
    count = count_arithmetic(MULT_EXPR, count,
                             fold_build2(LE_EXPR, boolean_type_node, unshare_expr(low), unshare_expr(high)));
  return at_least_zero(count);
}

tree index_after(tree first, tree step, tree rounds, tree type) {
  tree distance = count_arithmetic(MULT_EXPR, rounds, step);
  if (POINTER_TYPE_P(type))
    return fold_build_pointer_plus(first, distance);
  return build1(NOP_EXPR, type, count_arithmetic(PLUS_EXPR, first, distance));
}

// The statements that hold the loop's limits are added to `limits`, and their variables to `scope`.
static Statements build_counted(Construct &region, const Progression &loop, Loop facts, tree body, tree scope,
                                Statements &limits) {
  tree type = TYPE_MAIN_VARIANT(TREE_TYPE(value_of(loop.index)));
  tree first = hold(scope, limits, fold_convert(type, loop.first));
  tree step = hold(scope, limits, fold_convert(count_type(), loop.step));
  tree count = hold(scope, limits, count_iterations(loop, first, step));
  tree counter = new_variable(count_type());
  facts.index = declare(body, new_variable(type, loop.index));
  if (!facts.array_syntax && TYPE_PRECISION(type) < TYPE_PRECISION(count_type()))
    keep_variable(facts.index);
  replace_scalar(&BIND_EXPR_BODY(body), loop.index, facts.index);
  precede_jumps_out(&BIND_EXPR_BODY(body), assign(value_of(loop.index), facts.index));
  prepend(body, {assign(facts.index, index_after(first, step, counter, type))});
  Statements out = {new_loop(counter, count, body, input_location),
                    assign(value_of(loop.index), index_after(first, step, count, type))};
  region.loops[out[0]] = facts;
  region.exit_values[out[1]] = facts.directive;
  return out;
}

static int level_of(tree clause) {
  omp_clause_code code = OMP_CLAUSE_CODE(clause);
  return code == OMP_CLAUSE_GANG     ? GOMP_DIM_GANG
         : code == OMP_CLAUSE_WORKER ? GOMP_DIM_WORKER
         : code == OMP_CLAUSE_VECTOR ? GOMP_DIM_VECTOR
                                     : -1;
}

// A private scalar becomes a variable of the body. The other items' clauses are returned.
static tree read_clauses(tree directive, Loop &facts, const Variables &indices, tree body) {
  tree kept = NULL_TREE;
  for (tree clause = OMP_FOR_CLAUSES(directive), next; clause; clause = next) {
    next = OMP_CLAUSE_CHAIN(clause);
    omp_clause_code code = OMP_CLAUSE_CODE(clause);
    facts.independent |= code == OMP_CLAUSE_INDEPENDENT;
    facts.sequential |= code == OMP_CLAUSE_SEQ;
    facts.trusted &= code != OMP_CLAUSE_AUTO;
    facts.is_static |= code == OMP_CLAUSE_GANG && OMP_CLAUSE_GANG_STATIC_EXPR(clause);
    int level = level_of(clause);
    if (level >= 0) {
      facts.named_levels |= GOMP_DIM_MASK(level);
      facts.sizes[level] = OMP_CLAUSE_OPERAND(clause, 0);
    }
    if (code != OMP_CLAUSE_PRIVATE && code != OMP_CLAUSE_REDUCTION)
      continue;
    spell_section(clause);
    // gfortran spells out how to make and merge the copies of an array, with variables that nothing declares.
    if (code == OMP_CLAUSE_REDUCTION && lang_GNU_Fortran())
      OMP_CLAUSE_REDUCTION_INIT(clause) = OMP_CLAUSE_REDUCTION_MERGE(clause) =
          OMP_CLAUSE_REDUCTION_PLACEHOLDER(clause) = NULL_TREE;
    tree scalar = code == OMP_CLAUSE_PRIVATE ? scalar_item(clause) : NULL_TREE;
    if (!scalar)
      OMP_CLAUSE_CHAIN(clause) = std::exchange(kept, clause);
    else if (!indices.count(scalar))
      replace_scalar(&BIND_EXPR_BODY(body), scalar, declare(body, new_variable(TREE_TYPE(value_of(scalar)), scalar)));
  }
  return kept;
}

// The first size is that of the innermost loop, and `*` is 0.
static uint32_t tile_size(tree directive, size_t from_inside) {
  tree clause = omp_find_clause(OMP_FOR_CLAUSES(directive), OMP_CLAUSE_TILE);
  tree size = clause ? chain_index(static_cast<int>(from_inside), OMP_CLAUSE_TILE_LIST(clause)) : NULL_TREE;
  size = size ? fold(tree_strip_any_location_wrapper(TREE_VALUE(size))) : NULL_TREE;
  return size && tree_fits_uhwi_p(size) ? std::min<uint64_t>(tree_to_uhwi(size), UINT32_MAX) : 0;
}

// With a step other than 1 or -1, gfortran counts the loop itself and starts the body with `i = count * step + first`.
static void restore_index(Progression &loop, tree body) {
  Statements statements = statements_in(body);
  for (auto at = statements.begin(); at != statements.end() && assigned_scalar(*at); ++at) {
    if (!mentions(*at, loop.index))
      continue;
    tree first = first_index(*at, loop.index), step = index_step(*at, loop.index);
    loop = {assigned_scalar(*at), first, fold_convert(count_type(), step), loop.limit, ERROR_MARK, NULL_TREE};
    statements.erase(at);
    BIND_EXPR_BODY(body) = sequence(statements);
    return;
  }
}

// For a dummy, gfortran counts with a namesake and starts the body with `k = k.0`. A jump out must leave its value in
// `k`.
static void restore_dummy_index(Progression &loop, tree body) {
  Statements statements = statements_in(body);
  tree dummy = statements.empty() ? NULL_TREE : assigned_scalar(statements[0]);
  if (!dummy || !is_generated(loop.index, name_of(dummy).c_str()) || TREE_OPERAND(statements[0], 1) != loop.index ||
      Effects(body).is_closed({}))
    return;
  loop.index = dummy;
  BIND_EXPR_BODY(body) = sequence({statements.begin() + 1, statements.end()});
}

static std::vector<Progression> read_directive(tree directive) {
  std::vector<Progression> nest(TREE_VEC_LENGTH(OMP_FOR_INIT(directive)));
  for (int level = 0; level < TREE_VEC_LENGTH(OMP_FOR_INIT(directive)); level++) {
    Progression &loop = nest[level];
    tree start = TREE_VEC_ELT(OMP_FOR_INIT(directive), level),
         test = unshare_expr(TREE_VEC_ELT(OMP_FOR_COND(directive), level));
    loop.index = assigned_scalar(start);
    loop.first = unshare_expr(TREE_OPERAND(start, 1));
    loop.step =
        loop.index ? step_of(unshare_expr(TREE_VEC_ELT(OMP_FOR_INCR(directive), level)), loop.index) : NULL_TREE;
    if (!loop.step || !read_test(loop, TREE_CODE(test), test))
      return {};
    loop.until_equal |= was_unequal(test) && (integer_onep(loop.step) || integer_minus_onep(loop.step));
  }
  return nest;
}

std::vector<Iterations> iterations_of(tree directive) {
  std::vector<Iterations> all;
  for (const Progression &loop : read_directive(directive))
    all.push_back(
        {loop.index, loop.first, loop.step, count_iterations(loop, unshare_expr(loop.first), unshare_expr(loop.step))});
  return all;
}

Statements count_directive(Construct &region, tree directive, tree body, tree scope) {
  std::vector<Progression> nest = read_directive(directive);
  if (nest.empty()) {
    sorry_at(EXPR_LOCATION(directive), "gpuld cannot count the iterations of this loop");
    return {};
  }
  Variables indices, kept_apart; // the second leave their originals as they were
  for (Progression &loop : nest) {
    if (is_generated(loop.index, "count"))
      restore_index(loop, body);
    else
      restore_dummy_index(loop, body);
    indices.insert(loop.index);
    if (region.is_openmp() && find_private(OMP_FOR_CLAUSES(directive), loop.index))
      kept_apart.insert(loop.index);
  }
  Loop facts;
  facts.directive = true;
  facts.is_concurrent = concurrent_constructs.count(directive);
  facts.trusted = region.kind != Construct::KERNELS;
  facts.gang_dimension = directive_hints[directive].gang_dimension - 1;
  facts.forced = directive_hints[directive].forced_depth - 1;
  std::vector<uint32_t> tiles(nest.size());
  for (size_t level = 0; level < nest.size(); level++)
    tiles[level] = tile_size(directive, nest.size() - 1 - level);
  bool is_tiled = omp_find_clause(OMP_FOR_CLAUSES(directive), OMP_CLAUSE_TILE);
  tree kept = read_clauses(directive, facts, indices, body);
  facts.independent |= facts.trusted;
  // Beside `tile`, one level speaks for only the tiles or their elements, and leaves the others' to the compiler.
  // But it brings in no gangs, which may each be meant to run the whole loop.
  // Gangs of several dimensions are never the compiler's choice, so there `gang` stays.
  bool keeps_gangs = facts.named_levels == LEVEL_GANG && region.node && directive_hints[region.node].gangs[0];
  if (is_tiled && pow2p_hwi(facts.named_levels) && !keeps_gangs)
    facts.named_levels = facts.named_levels == LEVEL_GANG ? 0 : facts.named_levels | LEVEL_VECTOR;
  // `collapse` and `tile` give a rectangular nest of loops, which is merged again later.
  Statements limits, out;
  for (size_t level = nest.size(); level-- > 0;) {
    input_location = EXPR_LOCATION(directive);
    Loop own = facts;
    own.joined = level > 0;
    own.named_levels = own.joined ? 0 : facts.named_levels;
    own.tiles = {tiles[level]};
    out = build_counted(region, nest[level], own, body, scope, limits);
    if (kept_apart.count(nest[level].index))
      out.pop_back();
    body = new_scope(out);
    // Each loop of the nest is examined apart.
    for (tree clause = kept; own.joined && !own.trusted && clause; clause = OMP_CLAUSE_CHAIN(clause)) {
      tree copy = copy_node(clause);
      OMP_CLAUSE_CHAIN(copy) = std::exchange(OMP_FOR_CLAUSES(out[0]), copy);
    }
  }
  OMP_FOR_CLAUSES(out[0]) = kept;
  limits.insert(limits.end(), out.begin(), out.end());
  return limits;
}

namespace {

// Matches one LOOP_EXPR, taking what it understands from the ends of its body and from the statements before it.
class Matcher {
public:
  Statements before, body;
  Progression loop;
  Loop facts;
  unsigned exits = 1;

  Matcher(Statements earlier, tree repeat, tree label)
      : before(std::move(earlier)), body(statements_in(body_of(repeat))), done(label) {}

  bool match() {
    if (!match_test_first() && !match_test_last())
      return false;
    loop.first = take_start(loop.index);
    facts.array_syntax = is_generated(loop.index, "S") || is_generated(loop.index, "Q");
    return true;
  }

private:
  tree done;

  tree take_start(tree scalar) {
    if (before.empty() || assigned_scalar(before.back()) != scalar)
      return value_of(scalar);
    tree value = TREE_OPERAND(before.back(), 1);
    before.pop_back();
    return value;
  }

  bool take_step() {
    loop.index = body.empty() ? NULL_TREE : assigned_scalar(body.back());
    loop.step =
        loop.index && INTEGRAL_TYPE_P(TREE_TYPE(value_of(loop.index))) ? step_of(body.back(), loop.index) : NULL_TREE;
    if (loop.step)
      body.pop_back();
    return loop.step;
  }

  // `if (i > n) goto done; ...; i = i + 1`, where gfortran may put the test in a temporary.
  bool match_test_first() {
    size_t at = body.size() > 1 && assigned_scalar(body[0]) && DECL_ARTIFICIAL(assigned_scalar(body[0])) ? 1 : 0;
    if (body.empty() || branch_target(body[at]) != done || (at && COND_EXPR_COND(body[1]) != assigned_scalar(body[0])))
      return false;
    tree test = at ? TREE_OPERAND(body[0], 1) : COND_EXPR_COND(body[0]);
    body.erase(body.begin(), body.begin() + static_cast<int>(at) + 1);
    // `do concurrent`, and `#pragma GCC ivdep`.
    bool negated = false;
    for (; TREE_CODE(test) == ANNOTATE_EXPR || TREE_CODE(test) == TRUTH_NOT_EXPR; test = TREE_OPERAND(test, 0)) {
      negated ^= TREE_CODE(test) == TRUTH_NOT_EXPR;
      facts.independent |=
          lang_GNU_Fortran() && TREE_CODE(test) == ANNOTATE_EXPR && integer_zerop(TREE_OPERAND(test, 1));
    }
    if (!COMPARISON_CLASS_P(test) || !take_step())
      return false;
    if (is_generated(loop.index, "count")) {
      loop.count = take_start(loop.index);
      return take_step();
    }
    tree_code stays = negated ? TREE_CODE(test) : invert_tree_comparison(TREE_CODE(test), false);
    if (!read_test(loop, stays, test))
      return false;
    return TREE_CODE(loop.step) == INTEGER_CST && tree_int_cst_sgn(loop.step) == (counts_up(loop) ? 1 : -1);
  }

  // `left = count - 1; if (empty) goto done;`, for each sign of a step that is not constant.
  tree take_count(Statements &list, tree left) {
    tree last = list.empty() ? NULL_TREE : list.back();
    if (last && assigned_scalar(last) == left) {
      list.pop_back();
      return count_arithmetic(PLUS_EXPR, TREE_OPERAND(last, 1), count_constant(1));
    }
    if (!last || (TREE_CODE(last) != COND_EXPR && jump_target(last) != done))
      return NULL_TREE;
    list.pop_back();
    tree then = count_constant(0), otherwise;
    if (jump_target(last) == done || branch_target(last) == done) {
      exits++;
      otherwise = take_count(list, left);
      if (jump_target(last))
        return otherwise ? then : NULL_TREE;
    } else {
      Statements down = statements_of(COND_EXPR_THEN(last)), up = statements_of(COND_EXPR_ELSE(last));
      then = take_count(down, left);
      otherwise = take_count(up, left);
    }
    return then && otherwise ? fold_build3(COND_EXPR, count_type(), COND_EXPR_COND(last), then, otherwise) : NULL_TREE;
  }

  // gfortran's loop for any other step: `...; i = i + step; was = left; left = left - 1; if (was == 0) goto done`.
  bool match_test_last() {
    size_t size = body.size();
    tree left = size > 3 && branch_target(body.back()) == done ? assigned_scalar(body[size - 2]) : NULL_TREE;
    if (!left || !is_generated(left, "countm1"))
      return false;
    body.resize(size - 3);
    loop.count = take_count(before, left);
    return loop.count && take_step();
  }
};

} // namespace

// Why the loop cannot be counted, or nothing.
static std::string obstacle(const Construct &region, const Matcher &matcher, tree done) {
  Effects effects(matcher.body);
  const Progression &loop = matcher.loop;
  if (!effects.is_closed(region.jumps) || count_of(region.jumps, done) != matcher.exits)
    return "it has a second way out";
  if (effects.writes.count(loop.index) || (effects.changes(loop.index) && !lang_GNU_Fortran()))
    return "its body may change its index";
  if (loop.limit && effects.may_change(loop.limit))
    return "its body may change its limit";
  auto is_indirect = [&](const Access &access) { return root_of(access.place).is_pointer; };
  auto stores_indirectly = [&](const Access &access) { return access.write && is_indirect(access); };
  auto any_access = [&](auto test) { return std::any_of(effects.accesses.begin(), effects.accesses.end(), test); };
  if (region.aliased.count(loop.index) && (effects.calls || any_access(is_indirect)))
    return "a pointer may lead to its index";
  if (loop.limit && any_node(loop.limit, [&](tree node) { return DECL_P(node) && region.aliased.count(node); }) &&
      (!effects.unknown.empty() || any_access(stores_indirectly)))
    return "a pointer may lead to its limit";
  return "";
}

static void count_loops_in(Construct &region, tree *code, tree scope) {
  each_node(code, [&](tree *node) {
    if (TREE_CODE(*node) == LOOP_EXPR || region.is_counted(*node)) {
      if (TREE_CODE(body_of(*node)) == BIND_EXPR)
        count_loops_in(region, &BIND_EXPR_BODY(body_of(*node)), body_of(*node));
      return false;
    }
    if (TREE_CODE(*node) != STATEMENT_LIST)
      return true;
    Statements list = statements_of(*node), out;
    for (size_t at = 0; at < list.size(); at++) {
      count_loops_in(region, &list[at], scope);
      tree repeat = list[at], done = at + 1 < list.size() ? label_of(list[at + 1]) : NULL_TREE;
      if (TREE_CODE(repeat) != LOOP_EXPR || TREE_CODE(body_of(repeat)) != BIND_EXPR) {
        out.push_back(repeat);
        continue;
      }
      Matcher matcher(out, repeat, done);
      std::string reason =
          done && matcher.match() ? obstacle(region, matcher, done) : "its iterations cannot be counted";
      if (!reason.empty()) {
        // The search that starts `maxval` almost always ends at once.
        bool is_search =
            matcher.facts.array_syntax && any_node(repeat, [](tree part) { return is_generated(part, "limit"); });
        region.uncounted[repeat] = is_search ? "" : reason;
        out.push_back(repeat);
        continue;
      }
      out = matcher.before;
      input_location = EXPR_LOC_OR_LOC(repeat, region.location());
      BIND_EXPR_BODY(body_of(repeat)) = sequence(matcher.body);
      for (tree statement : build_counted(region, matcher.loop, matcher.facts, body_of(repeat), scope, out))
        out.push_back(statement);
      at++;
    }
    *node = sequence(out);
    return false;
  });
}

void count_plain_loops(Construct &region) {
  count_loops_in(region, &BIND_EXPR_BODY(region.scope), region.scope);
  region.jumps = Effects(region.scope).jumps;
}

} // namespace gpuld
