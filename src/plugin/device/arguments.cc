// GCC's kernels read even a scalar through two pointers: `slot = block->item; value = *slot`. For the runtime that
// means an allocation and a copy at every launch. This file follows each slot through its uses. If all are loads or
// tests for null, it points the loads at the block itself, which nothing else can alias.
//
// A Fortran dummy adds a step: `slot = block->reference; descriptor = *slot; data = descriptor->data`. The loaded
// pointer then stands for the descriptor's slot, and the two items move together or not at all.
#include "plugin/device/arguments.h"

namespace gpuld {

// Larger items would crowd out the scalars, and slow every launch.
constexpr uint64_t LARGEST_INLINE_ITEM = 512;

int loaded_slot(const Code &code, const gimple *statement) {
  if (!gimple_assign_load_p(statement))
    return -1;
  tree field = gimple_assign_rhs1(statement), block = DECL_ARGUMENTS(code.function);
  if (TREE_CODE(field) != COMPONENT_REF || TREE_CODE(TREE_OPERAND(field, 0)) != MEM_REF ||
      TREE_OPERAND(TREE_OPERAND(field, 0), 0) != block || !integer_zerop(TREE_OPERAND(TREE_OPERAND(field, 0), 1)))
    return -1;
  return static_cast<int>(int_byte_position(TREE_OPERAND(field, 1)) / SLOT_SIZE);
}

// The statements that read each pointer.
using Users = std::map<tree, std::vector<gimple *>>;

static Users find_users(const Code &code) {
  Users users;
  for (gimple *statement : code.statements)
    for (unsigned index = 0; index < gimple_num_ops(statement); index++) {
      if (index == 0 && gimple_get_lhs(statement) && is_gimple_reg(gimple_get_lhs(statement)))
        continue;
      each_node(gimple_op_ptr(statement, index), [&](tree *node) {
        if (SSA_VAR_P(*node) && POINTER_TYPE_P(TREE_TYPE(*node)) &&
            (users[*node].empty() || users[*node].back() != statement))
          users[*node].push_back(statement);
        return true;
      });
    }
  return users;
}

// The innermost part of a load's operand: for `p->dim[1].stride`, the place of `*p`.
static tree *load_base(gimple *load) {
  tree *base = gimple_assign_rhs1_ptr(load);
  while (handled_component_p(*base))
    base = &TREE_OPERAND(*base, 0);
  return base;
}

static bool loads_through(gimple *statement, tree pointer, uint64_t size) {
  if (!gimple_assign_load_p(statement) || gimple_has_volatile_ops(statement))
    return false;
  tree base = *load_base(statement);
  if (TREE_CODE(base) != MEM_REF || TREE_OPERAND(base, 0) != pointer)
    return false;
  // In `*p = *p` the pointer is written through too.
  tree target = get_base_address(gimple_assign_lhs(statement));
  if (TREE_CODE(target) == MEM_REF && TREE_OPERAND(target, 0) == pointer)
    return false;
  HOST_WIDE_INT offset = int_cst_value(TREE_OPERAND(base, 1)), length = int_size_in_bytes(TREE_TYPE(base));
  return offset >= 0 && length >= 0 && static_cast<uint64_t>(offset + length) <= size;
}

static bool tests_for_null(gimple *statement) {
  if (gcond *test = dyn_cast<gcond *>(statement))
    return integer_zerop(gimple_cond_rhs(test));
  return is_gimple_assign(statement) && TREE_CODE_CLASS(gimple_assign_rhs_code(statement)) == tcc_comparison &&
         integer_zerop(gimple_assign_rhs2(statement));
}

static bool copies_pointer(gimple *statement) {
  return (gimple_assign_single_p(statement) || gimple_assign_cast_p(statement)) &&
         POINTER_TYPE_P(TREE_TYPE(gimple_assign_lhs(statement))) && is_gimple_reg(gimple_assign_rhs1(statement));
}

namespace {

// What the kernel does with the address of one item.
struct SlotUses {
  std::vector<gimple *> loads;
  bool escapes = false;

  // Follows the value that `definition` assigns.
  void follow(const Code &code, Users &users, gimple *definition, uint64_t size) {
    tree pointer = gimple_assign_lhs(definition);
    if (!is_gimple_reg(pointer) || !code.definition_of(pointer) || !POINTER_TYPE_P(TREE_TYPE(pointer))) {
      escapes = true;
      return;
    }
    if (code.definition_of(pointer) != definition)
      return;
    for (gimple *user : users[pointer]) {
      if (loads_through(user, pointer, size))
        loads.push_back(user);
      else if (copies_pointer(user))
        follow(code, users, user, size);
      else if (!tests_for_null(user))
        escapes = true;
    }
  }
};

} // namespace

// Empty if the kernel does anything with its block but load slots.
static std::vector<SlotUses> find_uses(const Code &code, const Site &site) {
  Users users = find_users(code);
  std::vector<SlotUses> uses(site.items.size());
  for (gimple *user : users[DECL_ARGUMENTS(code.function)]) {
    int slot = loaded_slot(code, user);
    if (slot < 0)
      return {};
    uses[slot].follow(code, users, user, site.items[slot].copy_size);
  }
  for (size_t index = 0; index < uses.size(); index++) {
    int referent = site.items[index].referent;
    if (referent < 0)
      continue;
    uses[referent].escapes |= uses[index].escapes;
    for (gimple *load : uses[index].loads)
      uses[referent].follow(code, users, load, site.items[referent].copy_size);
  }
  return uses;
}

static void read_from_block(tree block, const std::vector<gimple *> &loads, uint32_t offset) {
  for (gimple *load : loads) {
    gimple_assign_set_rhs1(load, unshare_expr(gimple_assign_rhs1(load)));
    tree base = *load_base(load), inner = TREE_OPERAND(base, 1);
    TREE_OPERAND(base, 0) = block;
    TREE_OPERAND(base, 1) = build_int_cst(TREE_TYPE(inner), int_cst_value(inner) + offset);
    // The block is always there, so the load may be hoisted out of a condition.
    TREE_THIS_NOTRAP(base) = 1;
  }
}

// Only tests for null are left to use the reference's value, and the slot of what it refers to answers those.
static void read_slot(tree block, const std::vector<gimple *> &loads, int slot) {
  for (gimple *load : loads) {
    tree type = TREE_TYPE(gimple_assign_lhs(load));
    tree offset = build_int_cst(ptr_type_node, static_cast<int64_t>(slot) * SLOT_SIZE);
    gimple_assign_set_rhs1(load, build2(MEM_REF, type, block, offset));
  }
}

static bool place(Site &site, Item &item) {
  uint64_t end = site.block_size + ROUND_UP(item.copy_size, SLOT_SIZE);
  if (!item.copy_size || item.copy_size > LARGEST_INLINE_ITEM || end > KERNEL_PARAMETER_LIMIT)
    return false;
  item.inline_offset = site.block_size;
  site.block_size = end;
  return true;
}

void pass_arguments_by_value(const Code &code, Site &site) {
  tree block = DECL_ARGUMENTS(code.function);
  std::vector<SlotUses> uses = find_uses(code, site);
  for (size_t index = 0; index < uses.size(); index++) {
    Item &item = site.items[index];
    if (item.referent < 0) {
      if (!uses[index].escapes && place(site, item))
        read_from_block(block, uses[index].loads, item.inline_offset);
    } else if (site.items[item.referent].inline_offset) {
      read_slot(block, uses[index].loads, item.referent);
      place(site, item);
    }
  }
}

// The load of the slot whose value a statement copies to a local variable, or null.
static gimple *slot_behind_copy(const Code &code, gimple *copy) {
  if (!copy || !gimple_assign_single_p(copy))
    return nullptr;
  gimple *load = pointer_to(gimple_assign_rhs1(copy)) ? copy : code.definition_of(gimple_assign_rhs1(copy));
  tree pointer = load && gimple_assign_load_p(load) ? pointer_to(gimple_assign_rhs1(load)) : NULL_TREE;
  gimple *slot = pointer ? code.definition_of(code.original(pointer)) : nullptr;
  return slot && loaded_slot(code, slot) >= 0 ? slot : nullptr;
}

// omplower writes `copy = *slot; x = &copy`, and `present(x)` tests x for null. It becomes `x = slot ? &copy : 0`.
void keep_absent_arguments_absent(const Code &code, const Site &site) {
  std::map<tree, gimple *> slots;
  for (gimple *statement : code.statements) {
    gimple *slot = slot_behind_copy(code, statement);
    if (slot && site.items[loaded_slot(code, slot)].optional)
      slots[gimple_assign_lhs(statement)] = slot;
    if (!gimple_assign_single_p(statement) || TREE_CODE(gimple_assign_rhs1(statement)) != ADDR_EXPR ||
        !slots.count(TREE_OPERAND(gimple_assign_rhs1(statement), 0)))
      continue;
    tree address = gimple_assign_rhs1(statement), type = TREE_TYPE(gimple_assign_lhs(statement));
    tree pointer = gimple_assign_lhs(slots[TREE_OPERAND(address, 0)]);
    tree present = create_tmp_reg(boolean_type_node), guarded = create_tmp_reg(type);
    gimple_stmt_iterator at = gsi_for_stmt(statement);
    gsi_insert_before(&at, gimple_build_assign(present, NE_EXPR, pointer, build_zero_cst(TREE_TYPE(pointer))),
                      GSI_SAME_STMT);
    gsi_insert_before(&at, gimple_build_assign(guarded, COND_EXPR, present, address, build_zero_cst(type)),
                      GSI_SAME_STMT);
    gimple_assign_set_rhs_from_tree(&at, guarded);
  }
}

} // namespace gpuld
