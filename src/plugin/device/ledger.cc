#include "plugin/device/ledger.h"

#include "plugin/cxx/library.h"

namespace gpuld {

constexpr unsigned LONGEST_ROUTE = 8;

bool may_be_address(tree type) {
  return POINTER_TYPE_P(type) || (INTEGRAL_TYPE_P(type) && TYPE_PRECISION(type) == POINTER_SIZE);
}

// The kinds of number in a type, as enum store_flag.
static uint32_t numbers_in(tree type) {
  type = strip_array_types(type);
  uint32_t kinds = INTEGRAL_TYPE_P(type) ? STORES_INTEGERS
                   : FLOAT_TYPE_P(type)  ? STORES_REALS
                   : VOID_TYPE_P(type)   ? STORES_NUMBERS
                                         : 0;
  for (tree field = RECORD_OR_UNION_TYPE_P(type) ? TYPE_FIELDS(type) : NULL_TREE; field; field = DECL_CHAIN(field))
    kinds |= TREE_CODE(field) == FIELD_DECL ? numbers_in(TREE_TYPE(field)) : 0;
  return kinds;
}

static bool is_pointer(const Pointer &pointer) {
  return pointer.is_followed || (pointer.place && POINTER_TYPE_P(TREE_TYPE(pointer.place)));
}

Value Ledger::behind(int parent, Spot spot, const std::string &name, bool is_member) {
  if (spot.stride > 0 && !spot.count)
    spot.offset = (spot.offset % spot.stride + spot.stride) % spot.stride;
  unsigned length = 0;
  for (int step = parent; step >= 0; step = found.all[step].parent)
    length++;
  if (length > LONGEST_ROUTE)
    return unknown_value;
  auto known = numbers.emplace(std::tuple_cat(std::make_tuple(parent), spot.key()), found.all.size());
  if (known.second) {
    Pointer pointer;
    pointer.parent = parent, pointer.spot = spot, pointer.name = name, pointer.is_member = is_member;
    pointer.item = parent < 0 ? static_cast<int>(spot.offset) : found.all[parent].item;
    pointer.variable = parent < 0 ? NULL_TREE : found.all[parent].variable;
    found.all.push_back(pointer);
  }
  return {Value::BEHIND, known.first->second, {}, found.all[known.first->second].name, is_member};
}

Value Ledger::read(const Value &address, tree place, unsigned depth) {
  if (!address.is_traced())
    return address;
  if (address.spot.stride == Spot::IRREGULAR || depth > DEEPEST_CALL)
    return unknown_value;
  if (address.kind == Value::BEHIND) {
    Value value = behind(address.base, address.spot, address.name, address.is_member);
    if (value.is_traced() && is_noting) {
      Pointer &pointer = found.all[value.base];
      pointer.is_loaded = true;
      auto member = addressed_members.find(std::make_pair(address.base, address.spot.key()));
      place = member == addressed_members.end() ? place : member->second;
      if (place && (!pointer.place || TREE_CODE(place) == COMPONENT_REF))
        pointer.place = place;
    }
    return value;
  }
  if (!locals[address.base].spoilers.empty() || address.spot.stride) {
    for (int64_t offset : locals[address.base].pointers)
      if (place && POINTER_TYPE_P(TREE_TYPE(place)) && (address.spot.stride || offset == address.spot.offset))
        note_choice(locals[address.base].words[offset], unknown_value);
    return unknown_value;
  }
  Value value = locals[address.base].words[address.spot.offset];
  for (const auto &entry : locals[address.base].copies) {
    Value source = entry.second.source;
    int64_t inside = address.spot.offset - entry.second.offset;
    if (inside < 0 || inside >= entry.second.size)
      continue;
    source.spot.offset += inside;
    source.is_member |= address.is_member;
    source.name = address.name.empty() || strchr("%.", address.name[0]) ? source.name + address.name : address.name;
    join(value, read(source, place, depth + 1));
  }
  return value;
}

void Ledger::lose(const Value &address) {
  if (address.kind == Value::LOCAL)
    has_changed |= locals[address.base].spoilers.insert(current).second;
}

void Ledger::write(const Value &address, tree type, const Value &value, const void *writer) {
  if (!AGGREGATE_TYPE_P(type) && !may_be_address(type))
    return;
  if (address.kind == Value::BEHIND && is_noting)
    note_replacement(address, type);
  if (address.kind != Value::LOCAL)
    return;
  Local &local = locals[address.base];
  if (POINTER_TYPE_P(type))
    note_choice(value, address.spot.stride ? unknown_value : local.words[address.spot.offset]);
  local.is_jumbled |= address.spot.stride && holds_pointers(type);
  if (address.spot.stride)
    return lose(address);
  if (POINTER_TYPE_P(type))
    local.pointers.insert(address.spot.offset);
  if (may_be_address(type)) {
    has_changed |= join(local.words[address.spot.offset], value);
    return;
  }
  Local::Copy &copy = local.copies[writer];
  copy.offset = address.spot.offset, copy.size = int_size_in_bytes(type);
  has_changed |= join(copy.source, value);
}

void Ledger::note_choice(const Value &value, const Value &joined) {
  if (!is_noting || value.kind != Value::BEHIND || joined.kind != Value::UNKNOWN)
    return;
  follow(value, 0, true, false);
  note_store(value, void_type_node);
  found.all[value.base].may_go_back = true;
}

void Ledger::expose(const Value &value) {
  if (!is_noting || value.kind == Value::UNSET)
    return;
  if (value.kind == Value::UNKNOWN) {
    found.exposure |= JOURNEY_EXPOSES_ALL;
  } else if (value.kind == Value::BEHIND) {
    found.all[value.base].is_exposed = true;
    found.exposure |= JOURNEY_EXPOSES_MEMBERS;
  } else if (exposed_locals.insert(value.base).second) {
    const Local &local = locals[value.base];
    found.exposure |= local.is_jumbled ? JOURNEY_EXPOSES_ALL : 0;
    for (int64_t offset : local.pointers)
      expose(local.words.at(offset));
    for (const auto &copy : local.copies)
      expose(copy.second.source);
  }
}

void Ledger::expose(tree operand, const Value &value) {
  bool is_global = TREE_CODE(operand) == ADDR_EXPR && !pointer_to(TREE_OPERAND(operand, 0)) && !value.is_traced();
  if (!CONSTANT_CLASS_P(operand) && TREE_CODE(operand) != CONSTRUCTOR && !is_global &&
      (holds_pointers(TREE_TYPE(operand)) ||
       (value.kind == Value::BEHIND && !AGGREGATE_TYPE_P(TREE_TYPE(operand)) && is_pointer(found.all[value.base]))))
    expose(value);
}

void Ledger::note_replacement(const Value &address, tree type) {
  found.all[address.base].is_unsettled |= holds_pointers(type);
  if (POINTER_TYPE_P(type) && address.spot.stride != Spot::IRREGULAR)
    behind(address.base, address.spot, address.name, address.is_member);
  for (Pointer &pointer : found.all)
    if (pointer.parent == address.base && (address.spot.stride != pointer.spot.stride || address.spot.stride < 0
                                               ? !INTEGRAL_TYPE_P(type)
                                               : static_cast<uint64_t>(pointer.spot.offset - address.spot.offset) <
                                                     static_cast<uint64_t>(int_size_in_bytes(type))))
      pointer.is_replaced = true;
}

Value Ledger::start_before(int number) {
  Pointer end = found.all[number];
  tree place =
      end.place && is_field(end.place, "_M_finish") ? find_member(TREE_OPERAND(end.place, 0), "_M_start") : NULL_TREE;
  if (!place)
    return unknown_value;
  end.spot.offset -= SLOT_SIZE;
  Value start = behind(end.parent, end.spot, end.name, end.is_member);
  found.all[start.base].place = place;
  return start;
}

void Ledger::follow(const Value &address, int64_t size, bool writes, bool is_certain) {
  if (address.kind != Value::BEHIND || !is_noting)
    return;
  Value start = start_before(address.base);
  if (start.is_traced())
    return follow(start, 0, writes, is_certain);
  Pointer &pointer = found.all[address.base];
  bool is_fixed = pointer.reach >= 0 && !address.spot.stride && address.spot.offset >= 0 && size > 0;
  pointer.reach = is_fixed ? std::max(pointer.reach, address.spot.offset + size) : Spot::IRREGULAR;
  bool always_runs = is_certain && certainty.always_runs(gimple_bb(outermost));
  if ((!pointer.used_at || (always_runs && !pointer.is_certain)) && gimple_location(current))
    pointer.used_at = gimple_location(current);
  pointer.is_followed = true;
  pointer.may_go_back |= address.spot.offset < 0 || lang_GNU_Fortran();
  pointer.is_written_through |= writes;
  pointer.is_certain |= always_runs;
  pointer.has_doubtful_use |= !is_certain;
  if (is_certain)
    pointer.followers.insert(outermost);
}

void Ledger::note_store(const Value &address, tree type) {
  if (address.kind == Value::BEHIND && is_noting)
    found.all[address.base].stores |= numbers_in(type);
}

void Ledger::note_lending(Lending lending, const Value &value, int64_t size, unsigned depth) {
  if (value.kind == Value::BEHIND) {
    lending.pointer = value.base, lending.spot = value.spot, lending.name = value.name;
    if (lending.spot.stride == 1) // gfortran counts in bytes
      lending.spot.stride = std::max<int64_t>(size, 1);
    if (lending.inside >= 0)
      found.all[value.base].reach = Spot::IRREGULAR;
    found.lendings.push_back(lending);
    return;
  }
  if (value.kind != Value::LOCAL || value.spot.stride || lending.inside >= 0 || depth > DEEPEST_CALL ||
      locals[value.base].is_jumbled)
    return expose(value);
  const Local &local = locals[value.base];
  if (local.spoilers.size() > local.spoilers.count(current))
    lending.flags &= ~LOAN_CERTAIN;
  if (local.copies.size() == 1 && local.pointers.empty()) {
    const Local::Copy &copy = local.copies.begin()->second;
    Value source = copy.source;
    int64_t inside = value.spot.offset - copy.offset;
    source.spot.offset += inside;
    lending.flags |= LOAN_OF_COPY;
    return inside >= 0 && size > 0 && inside + size <= copy.size ? note_lending(lending, source, size, depth + 1)
                                                                 : expose(value);
  }
  if (!local.copies.empty())
    return expose(value);
  lending.flags = (lending.flags & ~LOAN_OF_COPY) | LOAN_MAY_REPLACE;
  for (int64_t offset : local.pointers) {
    lending.inside = static_cast<int>(offset - value.spot.offset);
    if (lending.inside >= 0)
      note_lending(lending, local.words.at(offset), 0);
  }
}

} // namespace gpuld
