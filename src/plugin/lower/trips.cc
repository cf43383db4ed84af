// A loop's range and step are SSA values. This file walks back from them to the argument block and writes the same
// arithmetic as a stack program, with each device address replaced by the host's. The result is only an estimate, so
// conversions, overflow and intervening stores are ignored.
#include "plugin/lower/trips.h"

#include "plugin/lower/arguments.h"

namespace gpuld {

// A value that is used twice is computed twice, so a program could grow exponentially.
constexpr size_t LONGEST_PROGRAM = 256;
constexpr unsigned MOST_VISITS = 4096;

static const struct {
  tree_code code;
  trip_operation operation;
} binary_operations[] = {
    {PLUS_EXPR, TRIP_ADD},         {POINTER_PLUS_EXPR, TRIP_ADD},
    {MINUS_EXPR, TRIP_SUBTRACT},   {POINTER_DIFF_EXPR, TRIP_SUBTRACT},
    {MULT_EXPR, TRIP_MULTIPLY},    {TRUNC_DIV_EXPR, TRIP_DIVIDE},
    {EXACT_DIV_EXPR, TRIP_DIVIDE}, {FLOOR_DIV_EXPR, TRIP_DIVIDE},
    {MIN_EXPR, TRIP_MINIMUM},      {MAX_EXPR, TRIP_MAXIMUM},
};

// The one statement that assigns the whole of this local variable, or null. A firstprivate copy has one.
static gimple *only_assignment(tree variable) {
  gimple *found = nullptr;
  for (gimple *statement : all_statements()) {
    if (gimple_get_lhs(statement) != variable || gimple_clobber_p(statement))
      continue;
    if (found || !gimple_assign_single_p(statement))
      return nullptr;
    found = statement;
  }
  return found;
}

// Looks through copies, which may end at the address of a variable.
static tree original(tree value) {
  while (TREE_CODE(value) == SSA_NAME) {
    gimple *definition = SSA_NAME_DEF_STMT(value);
    if (!gimple_assign_cast_p(definition) && (!gimple_assign_single_p(definition) || gimple_assign_load_p(definition)))
      break;
    value = gimple_assign_rhs1(definition);
  }
  return value;
}

namespace {

// Each method that returns true has left one more value on the stack, but for `loops`, which leaves none.
class Translator {
public:
  std::vector<TripStep> program;

  bool loops(const Loop &parent) {
    return std::all_of(parent.children.begin(), parent.children.end(),
                       [&](const auto &loop) { return loop->levels ? count(*loop) : loops(*loop); });
  }

  bool flat_loop(tree iterations) {
    if (!value(iterations))
      return false;
    program.push_back({TRIP_LOOP, 0, LEVEL_GANG | LEVEL_VECTOR, nullptr});
    return true;
  }

private:
  unsigned depth = 0, visits = 0;

  bool push(trip_operation operation, int64_t value, uint32_t size = 0, tree variable = nullptr) {
    program.push_back({operation, size, value, variable});
    return ++depth <= TRIP_STACK_DEPTH && program.size() <= LONGEST_PROGRAM;
  }

  bool constant(int64_t value) { return push(TRIP_CONSTANT, value); }

  bool apply(trip_operation operation) {
    depth -= 2;
    return push(operation, 0);
  }

  bool add(int64_t value) { return value == 0 || (constant(value) && apply(TRIP_ADD)); }

  // The call's arguments are its kind, the direction (1 or -1), the range and the step.
  bool count(const Loop &loop) {
    if (!loop.bounds || !tree_fits_shwi_p(gimple_call_arg(loop.bounds, 1)))
      return false;
    tree step = gimple_call_arg(loop.bounds, 3);
    int64_t direction = tree_to_shwi(gimple_call_arg(loop.bounds, 1));
    if (!value(gimple_call_arg(loop.bounds, 2)))
      return false;
    if (!integer_onep(step) &&
        !(add(-direction) && value(step) && apply(TRIP_ADD) && value(step) && apply(TRIP_DIVIDE)))
      return false;
    depth--;
    program.push_back({TRIP_LOOP, 0, loop.levels, nullptr});
    return true;
  }

  bool value(tree operand) {
    operand = original(operand);
    if (++visits > MOST_VISITS)
      return false;
    // `n - 1` in unsigned arithmetic is `n + 0xffffffff`, so every constant is read as signed.
    if (TREE_CODE(operand) == INTEGER_CST)
      return wi::fits_shwi_p(wi::to_wide(operand)) && constant(wi::to_wide(operand).to_shwi());
    if (TREE_CODE(operand) != SSA_NAME || !(INTEGRAL_TYPE_P(TREE_TYPE(operand)) || POINTER_TYPE_P(TREE_TYPE(operand))))
      return false;
    gimple *definition = SSA_NAME_DEF_STMT(operand);
    if (!is_gimple_assign(definition))
      return false;
    if (loaded_slot(definition) >= 0)
      return push(TRIP_ITEM, loaded_slot(definition));
    if (gimple_assign_load_p(definition))
      return load(gimple_assign_rhs1(definition), 0, int_size_in_bytes(TREE_TYPE(operand)));
    return arithmetic(definition);
  }

  bool arithmetic(gimple *assignment) {
    tree_code code = gimple_assign_rhs_code(assignment);
    tree left = gimple_assign_rhs1(assignment), right = gimple_assign_rhs2(assignment);
    for (const auto &entry : binary_operations)
      if (entry.code == code)
        return value(left) && value(right) && apply(entry.operation);
    if (code == NEGATE_EXPR || code == BIT_NOT_EXPR)
      return constant(code == NEGATE_EXPR ? 0 : -1) && value(left) && apply(TRIP_SUBTRACT);
    if ((code == LSHIFT_EXPR || code == RSHIFT_EXPR) && tree_fits_uhwi_p(right) && tree_to_uhwi(right) < 63)
      return value(left) && constant(int64_t{1} << tree_to_uhwi(right)) &&
             apply(code == LSHIFT_EXPR ? TRIP_MULTIPLY : TRIP_DIVIDE);
    return false;
  }

  // Pushes the `size` bytes that lie `offset` bytes into `object`.
  bool load(tree object, int64_t offset, int64_t size) {
    poly_int64 inner;
    tree base = get_addr_base_and_unit_offset(object, &inner);
    if (!base || size > SLOT_SIZE || ++visits > MOST_VISITS)
      return false;
    offset += inner.to_constant();
    if (VAR_P(base))
      return load_variable(base, offset, size);
    if (TREE_CODE(base) != MEM_REF)
      return false;
    offset += int_cst_value(TREE_OPERAND(base, 1));
    tree pointer = original(TREE_OPERAND(base, 0));
    if (TREE_CODE(pointer) == ADDR_EXPR)
      return load(TREE_OPERAND(pointer, 0), offset, size);
    if (!value(pointer) || !add(offset))
      return false;
    depth--;
    return push(TRIP_LOAD, 0, size);
  }

  bool load_variable(tree variable, int64_t offset, int64_t size) {
    if (is_global_var(variable)) {
      // The record refers to its symbol, and only a declared variable is sure to outlive optimisation.
      varpool_node *node = varpool_node::get(variable);
      if (!node || !node->offloadable || DECL_WEAK(variable) || DECL_IN_CONSTANT_POOL(variable) || offset < 0 ||
          offset + size > int_size_in_bytes(TREE_TYPE(variable)))
        return false;
      return push(TRIP_LOAD_GLOBAL, offset, size, keep(variable));
    }
    gimple *assignment = only_assignment(variable);
    if (!assignment)
      return false;
    tree source = gimple_assign_rhs1(assignment);
    return gimple_assign_load_p(assignment) ? load(source, offset, size) : offset == 0 && value(source);
  }
};

} // namespace

std::vector<TripStep> trip_program(const Loop &root) {
  Translator translator;
  return translator.loops(root) ? translator.program : std::vector<TripStep>();
}

// `distribute` divides its iteration count by the number of teams.
std::vector<TripStep> flat_trip_program() {
  Translator translator;
  for (gimple *statement : all_statements()) {
    if (!is_gimple_assign(statement) || gimple_assign_rhs_code(statement) != TRUNC_DIV_EXPR)
      continue;
    tree divisor = original(gimple_assign_rhs2(statement));
    if (TREE_CODE(divisor) == SSA_NAME && gimple_call_builtin_p(SSA_NAME_DEF_STMT(divisor), BUILT_IN_OMP_GET_NUM_TEAMS))
      return translator.flat_loop(gimple_assign_rhs1(statement)) ? translator.program : std::vector<TripStep>();
  }
  return {};
}

} // namespace gpuld
