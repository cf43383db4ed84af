#include "plugin/device/prefetches.h"

#include "plugin/device/certainty.h"
#include "plugin/device/early_loads.h"

namespace gpuld {

// Lengths are counted in divisions and calls of math functions.
constexpr unsigned SHORTEST_LOOP = 16, STRETCH = 16;
constexpr unsigned MOST_INNER_ROUNDS = 8, DEEPEST_ADDRESS = 32;

namespace {

struct Cycle {
  std::set<basic_block> blocks;
  std::map<tree, std::vector<gimple *>> assignments; // in order
  std::vector<gimple *> tests;
  unsigned length = 0;
  int open_spans = 0;

  bool is_long() const { return length >= SHORTEST_LOOP && !open_spans; }
};

// Expressions that are computed alike have one number.
class Numbers {
public:
  explicit Numbers(const Code &own) : code(own) {}

  int64_t of(tree node) {
    if (!node)
      return 0;
    if (TREE_CODE(node) == INTEGER_CST)
      return of_form({INTEGER_CST, static_cast<int64_t>(TREE_INT_CST_LOW(node))});
    auto entry = known.insert({node, -1 - static_cast<int64_t>(known.size())});
    gimple *definition = code.definition_of(node);
    bool is_assigned = definition && is_gimple_assign(definition);
    if (!entry.second || !(is_assigned || EXPR_P(node)))
      return entry.first->second;
    std::vector<int64_t> form = {is_assigned ? gimple_assign_rhs_code(definition) : TREE_CODE(node),
                                 int_size_in_bytes(TREE_TYPE(node))};
    int count = is_assigned ? static_cast<int>(gimple_num_ops(definition)) - 1 : TREE_OPERAND_LENGTH(node);
    for (int index = 0; index < count; index++)
      form.push_back(of(is_assigned ? gimple_op(definition, index + 1) : TREE_OPERAND(node, index)));
    return entry.first->second = of_form(form);
  }

private:
  const Code &code;
  std::map<tree, int64_t> known;
  std::map<std::vector<int64_t>, int64_t> forms;

  int64_t of_form(const std::vector<int64_t> &form) { return forms.insert({form, forms.size() + 1}).first->second; }
};

class Planner {
public:
  explicit Planner(const Code &own);
  std::map<basic_block, std::vector<tree>> plan();

private:
  // A load's address is being written as it can be computed at the start of `anchor`.
  struct Attempt {
    const Cycle *loop, *inner;
    basic_block anchor;
    unsigned round; // of the inner loop
    bool varies, follows_rounds;
  };

  const Code &code;
  Certainty certainty;
  Numbers numbers;
  std::map<basic_block, Cycle> cycles;
  std::map<basic_block, unsigned> firsts;           // the number of each block's first statement
  std::vector<unsigned> lengths;                    // of the code before each statement
  std::map<int64_t, std::set<basic_block>> touched; // by the place's number
  Variables assigned;

  const Cycle *cycle_around(basic_block block, bool must_be_long) const;
  bool is_below(basic_block block, const std::set<basic_block> &others) const;
  tree increment_of(const Cycle &loop, tree variable) const;
  unsigned rounds_of(const Cycle &inner, const Cycle &loop) const;
  std::vector<basic_block> anchors_for(gimple *load, const Cycle *loop) const;
  tree safe_place(tree place, basic_block anchor);
  tree early_value(tree value, const gimple *user, Attempt &attempt, unsigned depth);
  tree early_result(gimple *assignment, Attempt &attempt, unsigned depth);
  tree early_place(tree place, const gimple *user, Attempt &attempt);
  std::vector<tree> early_places(gimple *load, const Cycle *loop, basic_block anchor);
};

} // namespace

static tree accessed_place(const gimple *statement) {
  if (!gimple_assign_single_p(statement) || gimple_has_volatile_ops(statement))
    return NULL_TREE;
  tree place = is_load(statement) ? gimple_assign_rhs1(statement) : gimple_assign_lhs(statement);
  return pointer_to(place) ? place : NULL_TREE;
}

Planner::Planner(const Code &own) : code(own), certainty(own), numbers(own), lengths(1) {
  for (edge back : code.back_edges) {
    std::set<basic_block> &blocks = cycles[back->dest].blocks;
    blocks.insert(back->dest);
    for (std::vector<basic_block> open = {back->src}; !open.empty();) {
      basic_block block = open.back();
      open.pop_back();
      for (edge path : blocks.insert(block).second ? block->preds : nullptr)
        open.push_back(path->src);
    }
  }
  for (gimple *statement : code.statements) {
    firsts.insert({gimple_bb(statement), gimple_uid(statement)});
    lengths.push_back(lengths.back() + is_subroutine(statement));
    if (gimple_get_lhs(statement) && DECL_P(gimple_get_lhs(statement)))
      assigned.insert(gimple_get_lhs(statement));
    if (tree place = accessed_place(statement))
      touched[numbers.of(place)].insert(gimple_bb(statement));
    for (auto &entry : cycles) {
      Cycle &cycle = entry.second;
      if (!cycle.blocks.count(gimple_bb(statement)))
        continue;
      cycle.length += is_subroutine(statement);
      cycle.open_spans += (marker_of(statement) == MARK_ADVANCE) - (marker_of(statement) == MARK_START);
      if (gimple_code(statement) == GIMPLE_COND)
        cycle.tests.push_back(statement);
      if (gimple_get_lhs(statement))
        cycle.assignments[gimple_get_lhs(statement)].push_back(statement);
    }
  }
}

// The innermost.
const Cycle *Planner::cycle_around(basic_block block, bool must_be_long) const {
  for (basic_block header = block; header; header = certainty.dominator_of(header)) {
    auto cycle = cycles.find(header);
    if (cycle != cycles.end() && cycle->second.blocks.count(block) && (!must_be_long || cycle->second.is_long()))
      return &cycle->second;
  }
  return nullptr;
}

// Whether every way to the block has passed through one of the others.
bool Planner::is_below(basic_block block, const std::set<basic_block> &others) const {
  while ((block = certainty.dominator_of(block)))
    if (others.count(block))
      return true;
  return false;
}

// The constant that a loop adds to a variable, or null.
tree Planner::increment_of(const Cycle &loop, tree variable) const {
  auto found = loop.assignments.find(variable);
  gimple *sum = found != loop.assignments.end() && found->second.size() == 1 ? found->second[0] : nullptr;
  if (!sum || !is_gimple_assign(sum) || gimple_assign_rhs_code(sum) != PLUS_EXPR || gimple_assign_rhs1(sum) != variable)
    return NULL_TREE;
  tree amount = code.original(gimple_assign_rhs2(sum));
  return TREE_CODE(amount) == INTEGER_CST && !integer_zerop(amount) ? amount : NULL_TREE;
}

static gimple *last_assignment(const Cycle &loop, tree variable, const gimple *before) {
  gimple *last = nullptr;
  if (loop.assignments.count(variable))
    for (gimple *assignment : loop.assignments.at(variable))
      last = gimple_uid(assignment) < gimple_uid(before) ? assignment : last;
  return last;
}

// 1 unless the loop counts from one constant to another.
unsigned Planner::rounds_of(const Cycle &inner, const Cycle &loop) const {
  for (gimple *test : inner.tests) {
    if (inner.blocks.count(EDGE_SUCC(gimple_bb(test), 0)->dest) &&
        inner.blocks.count(EDGE_SUCC(gimple_bb(test), 1)->dest))
      continue;
    tree counter = gimple_cond_lhs(test), limit = code.original(gimple_cond_rhs(test));
    tree_code how = gimple_cond_code(test);
    gimple *flag = code.definition_of(counter);
    if (flag && is_gimple_assign(flag) && TREE_CODE_CLASS(gimple_assign_rhs_code(flag)) == tcc_comparison)
      counter = gimple_assign_rhs1(flag), limit = code.original(gimple_assign_rhs2(flag)),
      how = gimple_assign_rhs_code(flag);
    tree step = increment_of(inner, counter);
    gimple *start = step ? last_assignment(loop, counter, inner.assignments.at(counter)[0]) : nullptr;
    if (!start || !gimple_assign_single_p(start) || !tree_fits_shwi_p(gimple_assign_rhs1(start)) ||
        !tree_fits_shwi_p(limit))
      continue;
    bool includes_limit = int_cst_value(step) > 0 ? how == GT_EXPR || how == LE_EXPR : how == LT_EXPR || how == GE_EXPR;
    widest_int rounds =
        wi::sdiv_trunc(wi::to_widest(limit) - wi::to_widest(gimple_assign_rhs1(start)), int_cst_value(step)) +
        int{includes_limit};
    return wi::gts_p(rounds, 0) && wi::les_p(rounds, MOST_INNER_ROUNDS) ? rounds.to_uhwi() : 1;
  }
  return 1;
}

// The blocks of the loop itself that lead to a load, from the start of its stretch on.
std::vector<basic_block> Planner::anchors_for(gimple *load, const Cycle *loop) const {
  std::vector<basic_block> anchors;
  unsigned start = lengths[gimple_uid(load)] / STRETCH * STRETCH;
  for (basic_block block = gimple_bb(load); loop->blocks.count(block); block = certainty.dominator_of(block)) {
    auto first = firsts.find(block);
    if (first == firsts.end() || first->second > gimple_uid(load) || cycle_around(block, false) != loop ||
        code.span_of_block(block) != code.span_of(load))
      continue;
    if (!anchors.empty() && lengths[first->second] < start)
      break;
    anchors.insert(anchors.begin(), block);
  }
  return anchors;
}

// A place that an address is computed from, as it can be loaded at the anchor; or null. Its own load may stand under a
// test that it is safe, as for an optional argument.
tree Planner::safe_place(tree place, basic_block anchor) {
  poly_int64 offset;
  tree base = get_addr_base_and_unit_offset(place, &offset), pointer = pointer_to(place);
  auto is_block = [&](tree one) { return code.kernel && one == DECL_ARGUMENTS(code.function); };
  if (!base || TREE_THIS_VOLATILE(place))
    return NULL_TREE;
  if (!pointer || is_block(pointer)) {
    bool is_declared =
        VAR_P(base) && has_attribute(base, "omp declare target") && !has_attribute(base, "omp declare target link");
    return pointer || is_in_frame(base) || is_declared ? place : NULL_TREE;
  }
  tree root = code.original(pointer);
  gimple *definition = code.definition_of(root);
  if (definition && is_load(definition) && is_block(pointer_to(gimple_assign_rhs1(definition))))
    root = safe_place(gimple_assign_rhs1(definition), anchor);
  else if (TREE_CODE(root) != PARM_DECL || !is_gimple_reg(root) || assigned.count(root))
    return NULL_TREE;
  bool is_safe = root && POINTER_TYPE_P(TREE_TYPE(root)) && is_below(anchor, touched[numbers.of(place)]);
  return is_safe ? simplify_replace_tree(place, pointer, root) : NULL_TREE;
}

// Integers become unsigned and as wide as an address. Null stands for failure.
static tree widened(tree value) {
  if (!value || POINTER_TYPE_P(TREE_TYPE(value)))
    return value;
  bool fits = TREE_CODE(TREE_TYPE(value)) == INTEGER_TYPE && TYPE_PRECISION(TREE_TYPE(value)) <= POINTER_SIZE;
  return !fits                     ? NULL_TREE
         : CONSTANT_CLASS_P(value) ? fold_convert(sizetype, value)
                                   : build1(NOP_EXPR, sizetype, value);
}

tree Planner::early_value(tree value, const gimple *user, Attempt &attempt, unsigned depth) {
  if (TREE_CODE(value) == INTEGER_CST)
    return widened(value);
  if (!SSA_VAR_P(value) || depth > DEEPEST_ADDRESS || (!is_gimple_reg(value) && !safe_place(value, attempt.anchor)))
    return NULL_TREE;
  gimple *assignment = last_assignment(*attempt.loop, value, user);
  bool is_known = !assignment || gimple_uid(assignment) < firsts[attempt.anchor];
  attempt.varies |= is_known && attempt.loop->assignments.count(value);
  tree early = is_known ? widened(value) : early_result(assignment, attempt, depth + 1);
  tree step = early && attempt.inner ? increment_of(*attempt.inner, value) : NULL_TREE;
  attempt.follows_rounds |= step != NULL_TREE;
  return step ? build2(PLUS_EXPR, sizetype, early, size_int(attempt.round * int_cst_value(step))) : early;
}

tree Planner::early_result(gimple *assignment, Attempt &attempt, unsigned depth) {
  if (!is_gimple_assign(assignment))
    return NULL_TREE;
  tree first = gimple_assign_rhs1(assignment), type = TREE_TYPE(gimple_assign_lhs(assignment));
  tree_code how = gimple_assign_rhs_code(assignment);
  if (REFERENCE_CLASS_P(first))
    return widened(safe_place(first, attempt.anchor));
  bool is_copy = (gimple_assign_single_p(assignment) || gimple_assign_cast_p(assignment)) &&
                 POINTER_TYPE_P(type) == POINTER_TYPE_P(TREE_TYPE(first));
  bool is_arithmetic = how == POINTER_PLUS_EXPR || how == PLUS_EXPR || how == MINUS_EXPR || how == MULT_EXPR;
  tree left = is_copy || is_arithmetic ? early_value(first, assignment, attempt, depth) : NULL_TREE;
  if (!left || is_copy)
    return left;
  tree right = early_value(gimple_assign_rhs2(assignment), assignment, attempt, depth);
  return right ? build2(how, TREE_TYPE(left), left, right) : NULL_TREE;
}

tree Planner::early_place(tree place, const gimple *user, Attempt &attempt) {
  tree copy = copy_node(place);
  for (int index = 0; index < TREE_OPERAND_LENGTH(copy); index++) {
    tree &operand = TREE_OPERAND(copy, index);
    if (!operand || TREE_CODE(operand) == INTEGER_CST || TREE_CODE(operand) == FIELD_DECL)
      continue;
    operand = index || TREE_CODE(copy) == MEM_REF ? early_value(operand, user, attempt, 0)
                                                  : early_place(operand, user, attempt);
    if (!operand)
      return NULL_TREE;
  }
  return copy;
}

// One for each round of a short inner loop. What every iteration loads from one address is in the cache already.
std::vector<tree> Planner::early_places(gimple *load, const Cycle *loop, basic_block anchor) {
  const Cycle *inner = cycle_around(gimple_bb(load), false);
  std::vector<tree> places;
  for (Attempt attempt = {loop, inner == loop ? nullptr : inner, anchor, 0, false, false};; attempt.round++) {
    tree place = early_place(gimple_assign_rhs1(load), load, attempt);
    if (!place || !attempt.varies)
      return {};
    places.push_back(place);
    if (!attempt.follows_rounds || places.size() >= rounds_of(*inner, *loop))
      return places;
  }
}

std::map<basic_block, std::vector<tree>> Planner::plan() {
  std::map<basic_block, std::vector<tree>> prefetches;
  std::map<std::tuple<int64_t, const Cycle *, unsigned>, std::set<basic_block>> asked;
  for (gimple *statement : code.statements) {
    tree place = accessed_place(statement);
    const Cycle *loop = place && !code.variable_at(place) ? cycle_around(gimple_bb(statement), true) : nullptr;
    if (!loop)
      continue;
    // A later stretch asks again.
    std::set<basic_block> &earlier =
        asked[std::make_tuple(numbers.of(place), loop, lengths[gimple_uid(statement)] / STRETCH)];
    bool is_new = !earlier.count(gimple_bb(statement)) && !is_below(gimple_bb(statement), earlier);
    earlier.insert(gimple_bb(statement));
    if (!is_new || !is_load(statement))
      continue;
    for (basic_block anchor : anchors_for(statement, loop)) {
      std::vector<tree> places = early_places(statement, loop, anchor);
      if (places.empty())
        continue;
      prefetches[anchor].insert(prefetches[anchor].end(), places.begin(), places.end());
      earlier.insert(anchor);
      break;
    }
  }
  return prefetches;
}

std::map<basic_block, std::vector<tree>> find_prefetches(const Code &code) {
  if (!tuning.prefetches || code.back_edges.empty() ||
      std::count_if(code.statements.begin(), code.statements.end(), is_subroutine) < SHORTEST_LOOP)
    return {};
  return Planner(code).plan();
}

} // namespace gpuld
