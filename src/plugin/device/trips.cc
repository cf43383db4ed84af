// This file walks back from the counts of loops and the sizes of rooms to the argument block, and writes the same
// arithmetic as a stack program, with each device address replaced by the host's. The result is only an estimate, so
// conversions, overflow and intervening stores are ignored. An exact program follows every conversion, and reads
// nothing but the block.
#include "plugin/device/trips.h"

#include "format/kernels.h"
#include "plugin/data/limits.h"
#include "plugin/device/arguments.h"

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

namespace {

// Each method that returns true has left one more value on the stack.
class Translator {
public:
  std::vector<TripStep> program;

  // With a site, the program is exact.
  explicit Translator(const Code &kernel, const Site *own = nullptr) : code(kernel), site(own) {}

  void note(trip_operation operation, int64_t detail, tree operand, uint32_t size = 0) {
    start = program.size(), depth = visits = 0;
    if (!(site ? exact_value(operand) : value(operand))) {
      program.resize(start);
      program.push_back({TRIP_UNKNOWN, 0, 0, nullptr});
    }
    program.push_back({operation, size, detail, nullptr});
  }

private:
  const Code &code;
  const Site *site;
  size_t start = 0;
  unsigned depth = 0, visits = 0;

  bool push(trip_operation operation, int64_t value, uint32_t size = 0, tree variable = nullptr) {
    program.push_back({operation, size, value, variable});
    return ++depth <= TRIP_STACK_DEPTH && program.size() - start <= LONGEST_PROGRAM;
  }

  bool constant(int64_t value) { return push(TRIP_CONSTANT, value); }

  bool apply(trip_operation operation) {
    depth -= 2;
    return push(operation, 0);
  }

  bool add(int64_t value) { return value == 0 || (constant(value) && apply(TRIP_ADD)); }

  bool value(tree operand) {
    operand = code.original(operand);
    if (++visits > MOST_VISITS)
      return false;
    // `n - 1` in unsigned arithmetic is `n + 0xffffffff`, so every constant is read as signed.
    if (TREE_CODE(operand) == INTEGER_CST)
      return wi::fits_shwi_p(wi::to_wide(operand)) && constant(wi::to_wide(operand).to_shwi());
    if (!INTEGRAL_TYPE_P(TREE_TYPE(operand)) && !POINTER_TYPE_P(TREE_TYPE(operand)))
      return false;
    gimple *definition = code.definition_of(operand);
    if (!definition && VAR_P(operand))
      definition = usual_assignment(operand);
    if (!definition || !is_gimple_assign(definition))
      return false;
    if (loaded_slot(code, definition) >= 0)
      return push(TRIP_ITEM, loaded_slot(code, definition));
    if (gimple_assign_load_p(definition))
      return load(gimple_assign_rhs1(definition), 0, int_size_in_bytes(TREE_TYPE(operand)));
    return arithmetic(definition);
  }

  bool exact_value(tree operand) {
    tree type = TREE_TYPE(operand);
    int64_t size = int_size_in_bytes(type);
    if (++visits > MOST_VISITS || !(INTEGRAL_TYPE_P(type) || POINTER_TYPE_P(type)) || size > SLOT_SIZE ||
        TYPE_PRECISION(type) != size * BITS_PER_UNIT)
      return false;
    if (TREE_CODE(operand) == INTEGER_CST)
      return constant(wi::to_widest(operand).slow());
    gimple *definition = is_gimple_reg(operand) ? code.definition_of(operand) : nullptr;
    if (!definition || !is_gimple_assign(definition) || !exact_arithmetic(definition, size))
      return false;
    // Signed arithmetic does not overflow, and an argument has its sign already.
    tree from = TREE_TYPE(gimple_assign_rhs1(definition));
    bool may_wrap = TYPE_UNSIGNED(type) || TYPE_PRECISION(from) != TYPE_PRECISION(type) || TYPE_UNSIGNED(from) ||
                    !TYPE_OVERFLOW_UNDEFINED(type);
    if (size < SLOT_SIZE && may_wrap)
      program.push_back({TRIP_NARROW, static_cast<uint32_t>(size), !TYPE_UNSIGNED(type), nullptr});
    return true;
  }

  bool exact_arithmetic(gimple *assignment, int64_t size) {
    tree_code kind = gimple_assign_rhs_code(assignment);
    tree left = gimple_assign_rhs1(assignment);
    if (is_load(assignment))
      return argument(left, size);
    if (gimple_assign_single_p(assignment) || gimple_assign_cast_p(assignment) || kind == PAREN_EXPR)
      return exact_value(left);
    if (kind == NEGATE_EXPR || kind == BIT_NOT_EXPR)
      return constant(kind == NEGATE_EXPR ? 0 : -1) && exact_value(left) && apply(TRIP_SUBTRACT);
    // The program's own numbers are signed.
    bool is_signed = size < SLOT_SIZE || !TYPE_UNSIGNED(TREE_TYPE(left));
    for (const auto &entry : binary_operations)
      if (entry.code == kind && kind != FLOOR_DIV_EXPR && (is_signed || entry.operation <= TRIP_MULTIPLY))
        return exact_value(left) && exact_value(gimple_assign_rhs2(assignment)) && apply(entry.operation);
    return false;
  }

  bool argument(tree place, int64_t size) {
    poly_int64 inner;
    tree base = contains_bitfld_component_ref_p(place) ? NULL_TREE : get_addr_base_and_unit_offset(place, &inner);
    if (!base || TREE_CODE(base) != MEM_REF || TREE_OPERAND(base, 0) != DECL_ARGUMENTS(code.function))
      return false;
    uint64_t offset = inner.to_constant() + int_cst_value(TREE_OPERAND(base, 1)), number = offset / SLOT_SIZE;
    for (size_t index = 0; index < site->items.size(); index++)
      if (site->items[index].inline_offset && offset - site->items[index].inline_offset < site->items[index].copy_size)
        number = index;
    return number < site->items.size() && push(TRIP_ARGUMENT, number << TRIP_ITEM_SHIFT | offset, size);
  }

  // The one assignment of anything but 0, as in `empty ? 0 : count`, or a load of what may be absent.
  gimple *usual_assignment(tree variable) const {
    gimple *found = nullptr;
    for (gimple *statement : code.statements) {
      tree source = gimple_assign_single_p(statement) ? gimple_assign_rhs1(statement) : void_node;
      if (gimple_get_lhs(statement) != variable || integer_zerop(source) || is_looked_up(source))
        continue;
      if (std::exchange(found, statement))
        return nullptr;
    }
    return found;
  }

  bool arithmetic(gimple *assignment) {
    tree_code kind = gimple_assign_rhs_code(assignment);
    tree left = gimple_assign_rhs1(assignment), right = gimple_assign_rhs2(assignment);
    if (gimple_assign_single_p(assignment) || gimple_assign_cast_p(assignment))
      return TREE_CODE(left) != ADDR_EXPR ? value(left) : address(TREE_OPERAND(left, 0));
    // A count is multiplied by the test that says whether its loop runs at all.
    if (TREE_CODE_CLASS(kind) == tcc_comparison)
      return constant(1);
    for (const auto &entry : binary_operations)
      if (entry.code == kind)
        return value(left) && value(right) && apply(entry.operation);
    if (kind == NEGATE_EXPR || kind == BIT_NOT_EXPR)
      return constant(kind == NEGATE_EXPR ? 0 : -1) && value(left) && apply(TRIP_SUBTRACT);
    if ((kind == LSHIFT_EXPR || kind == RSHIFT_EXPR) && tree_fits_uhwi_p(right) && tree_to_uhwi(right) < 63)
      return value(left) && constant(int64_t{1} << tree_to_uhwi(right)) &&
             apply(kind == LSHIFT_EXPR ? TRIP_MULTIPLY : TRIP_DIVIDE);
    return false;
  }

  bool address(tree object) {
    poly_int64 offset;
    tree base = get_addr_base_and_unit_offset(object, &offset);
    return base && TREE_CODE(base) == MEM_REF && value(TREE_OPERAND(base, 0)) &&
           add(offset.to_constant() + int_cst_value(TREE_OPERAND(base, 1)));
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
    tree pointer = code.original(TREE_OPERAND(base, 0));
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
    gimple *assignment = usual_assignment(variable);
    if (!assignment || !is_gimple_assign(assignment))
      return false;
    tree source = gimple_assign_rhs1(assignment);
    return gimple_assign_load_p(assignment) ? load(source, offset, size) : offset == 0 && arithmetic(assignment);
  }
};

} // namespace

std::vector<TripStep> trip_program(const Code &code, const std::vector<Room> &rooms) {
  Translator translator(code);
  auto estimated = [](tree count) { return tuning.trip_counts ? count : void_node; };
  for (size_t index = 1; index < code.spans.size(); index++) {
    const Span &span = code.spans[index];
    if (!span.shape().axes)
      translator.note(TRIP_LOOP, span.shape().levels, estimated(gimple_call_arg(span.enter, 1)));
    for (int axis = 0; axis < span.shape().axes; axis++) {
      translator.note(TRIP_AXIS, axis, estimated(gimple_call_arg(span.enter, axis + 1)));
      if (span.shape().tiles[axis])
        translator.note(TRIP_TILE, axis, size_int(span.shape().tiles[axis]));
    }
  }
  auto calls_gang_routine = [&](gimple *statement) {
    return called_levels(statement) & LEVEL_GANG && !code.span_of(statement);
  };
  if (std::any_of(code.statements.begin(), code.statements.end(), calls_gang_routine))
    translator.note(TRIP_LOOP, LEVEL_GANG, void_node);
  for (const Room &room : rooms)
    if (!tree_fits_uhwi_p(room.size) || tree_to_uhwi(room.size) > room.near)
      translator.note(TRIP_ROOM, room.mode, room.size, room.near);
  return translator.program;
}

std::vector<TripStep> exact_trip_program(const Code &code, const Site &site, const unsigned rounds[3]) {
  Translator translator(code, &site);
  const Span &nest = code.spans[1];
  for (int axis = 0; axis < nest.shape().axes; axis++) {
    translator.note(TRIP_AXIS, axis, gimple_call_arg(nest.enter, axis + 1), rounds[axis]);
    if (nest.shape().tiles[axis])
      translator.note(TRIP_TILE, axis, size_int(nest.shape().tiles[axis]));
  }
  return may_lack_counts(translator.program) ? std::vector<TripStep>() : translator.program;
}

// Only an item is sure to be readable, and not what a pointer in it leads to.
bool may_lack_counts(const std::vector<TripStep> &program) {
  unsigned loads = 0;
  for (const TripStep &step : program) {
    loads =
        step.operation == TRIP_ITEM ? 0 : loads + (step.operation == TRIP_LOAD || step.operation == TRIP_LOAD_GLOBAL);
    if (step.operation == TRIP_UNKNOWN || (step.operation == TRIP_LOAD && loads > 1))
      return true;
  }
  return false;
}

// `distribute` divides its iteration count by the number of teams.
std::vector<TripStep> team_trip_program(const Code &code, const Site &site, const TeamNeeds &needs) {
  Translator translator(code);
  for (gimple *statement : code.statements) {
    if (!tuning.trip_counts || !is_gimple_assign(statement) || gimple_assign_rhs_code(statement) != TRUNC_DIV_EXPR)
      continue;
    gimple *divisor = code.definition_of(code.original(gimple_assign_rhs2(statement)));
    if (divisor && gimple_call_builtin_p(divisor, BUILT_IN_OMP_GET_NUM_TEAMS))
      translator.note(TRIP_LOOP, LEVEL_GANG | (site.is_combined ? LEVEL_VECTOR : 0), gimple_assign_rhs1(statement));
  }
  for (tree size : needs.team_rooms)
    translator.note(TRIP_ROOM, MODE_GANG, size);
  for (tree size : needs.thread_rooms)
    translator.note(TRIP_ROOM, MODE_THREAD, size);
  return translator.program;
}

} // namespace gpuld
