// Operands: variables, and the parts of memory that GIMPLE's references name.
#include "plugin/print/printer.h"

#include "plugin/data/constants.h"
#include "plugin/device/arguments.h"

namespace gpuld {

// clang copies anything larger a byte at a time.
constexpr uint64_t LARGEST_BLOB_COPY = 127;
constexpr unsigned DEEPEST_NAME = 24;

Text Printer::room_name(const Room &room) const {
  return text("room", &room - rooms.data());
}

const Room *Printer::room_of(tree variable) const {
  for (const Room &room : rooms)
    if (room.variable == variable &&
        (!room.is_for_lending || (is_lending && room.mode == mode() && placement.lent.at(statement).count(variable))))
      return &room;
  return nullptr;
}

Text Printer::local(tree variable) {
  Text &name = names[variable];
  if (!name.empty())
    return name;
  name = identifier_of(variable, "v", names.size());
  bool is_aligned =
      DECL_P(variable) && DECL_ALIGN(variable) > TYPE_ALIGN(TREE_TYPE(variable)) && DECL_USER_ALIGN(variable);
  declarations +=
      text(is_aligned ? text("alignas(", DECL_ALIGN_UNIT(variable), ") ") : "", type_text(TREE_TYPE(variable)), " ",
           name, DECL_P(variable) && is_global_var(variable) ? " = {}; " : "; ");
  return name;
}

void Printer::add_index(Place &place, tree reference) {
  tree index = TREE_OPERAND(reference, 1), low = array_ref_low_bound(reference), size = TREE_OPERAND(reference, 3);
  tree element = TREE_TYPE(TREE_TYPE(TREE_OPERAND(reference, 0)));
  if (!size && tree_fits_shwi_p(TYPE_SIZE_UNIT(element)) && TREE_CODE(index) == INTEGER_CST &&
      TREE_CODE(low) == INTEGER_CST) {
    place.constant += (wi::to_widest(index) - wi::to_widest(low)).slow() * int_size_in_bytes(element);
    return;
  }
  Text count = "(i64)" + value(index);
  count = integer_zerop(low) ? count : text("(", count, " - (i64)", value(low), ")");
  place.offset += text(" + ", count, " * ",
                       size ? text("(i64)", value(size), " * ", TYPE_ALIGN_UNIT(element))
                            : "(i64)" + value(TYPE_SIZE_UNIT(element)));
}

Printer::Place Printer::place_of(tree reference, bool is_read) {
  Place place;
  switch (TREE_CODE(reference)) {
  case MEM_REF: {
    tree pointer = code.resolved(TREE_OPERAND(reference, 0));
    if (TREE_CODE(pointer) == ADDR_EXPR)
      place = place_of(TREE_OPERAND(pointer, 0), is_read);
    else
      place.start = value(pointer), place.is_own = site && pointer == DECL_ARGUMENTS(code.function);
    place.constant += int_cst_value(TREE_OPERAND(reference, 1));
    return place;
  }
  case ARRAY_REF:
  case ARRAY_RANGE_REF:
    place = place_of(TREE_OPERAND(reference, 0), is_read);
    add_index(place, reference);
    return place;
  case COMPONENT_REF: {
    note_field(reference);
    tree field = TREE_OPERAND(reference, 1), offset = TREE_OPERAND(reference, 2);
    place = place_of(TREE_OPERAND(reference, 0), is_read);
    if (offset || !tree_fits_shwi_p(DECL_FIELD_OFFSET(field)))
      place.offset += text(" + (i64)", value(offset ? offset : DECL_FIELD_OFFSET(field)), " * ",
                           offset ? DECL_OFFSET_ALIGN(field) / BITS_PER_UNIT : 1);
    else
      place.constant += tree_to_shwi(DECL_FIELD_OFFSET(field));
    place.constant += tree_to_shwi(DECL_FIELD_BIT_OFFSET(field)) / BITS_PER_UNIT;
    place.first_bit = tree_to_uhwi(DECL_FIELD_BIT_OFFSET(field)) % BITS_PER_UNIT;
    place.bits = DECL_BIT_FIELD_TYPE(field) ? tree_to_uhwi(DECL_SIZE(field)) : 0;
    return place;
  }
  case BIT_FIELD_REF:
    place = place_of(TREE_OPERAND(reference, 0), is_read);
    place.constant += tree_to_shwi(TREE_OPERAND(reference, 2)) / BITS_PER_UNIT;
    place.first_bit = tree_to_uhwi(TREE_OPERAND(reference, 2)) % BITS_PER_UNIT;
    place.bits = INTEGRAL_TYPE_P(TREE_TYPE(reference)) && !VECTOR_TYPE_P(TREE_TYPE(TREE_OPERAND(reference, 0)))
                     ? tree_to_uhwi(TREE_OPERAND(reference, 1))
                     : 0;
    return place;
  case REALPART_EXPR:
  case IMAGPART_EXPR:
  case VIEW_CONVERT_EXPR:
  case WITH_SIZE_EXPR:
    place = place_of(TREE_OPERAND(reference, 0), is_read);
    place.constant += TREE_CODE(reference) == IMAGPART_EXPR ? int_size_in_bytes(TREE_TYPE(reference)) : 0;
    return place;
  case FUNCTION_DECL:
    place.start = function_address(reference, here());
    return place;
  case LABEL_DECL:
    refuse("device code cannot take the address of a label", "use 'switch'");
    return place;
  default:
    break;
  }
  place.variable = reference;
  if (const Room *room = room_of(reference))
    place.start = room_name(*room) + "_at";
  else if ((place.is_own = TREE_CODE(reference) == SSA_NAME || is_in_frame(reference) ||
                           is_saved_by_flag(reference, code.function)))
    place.start = "(pointer)&" + local(reference);
  else
    place.start = global_address(reference, here(), is_read);
  return place;
}

// What the source calls the data, for the reports of the `checked` device.
Text Printer::source_name(tree reference, unsigned depth) const {
  if (depth > DEEPEST_NAME)
    return "";
  if (site && TREE_CODE(reference) == MEM_REF && TREE_OPERAND(reference, 0) == DECL_ARGUMENTS(code.function)) {
    uint64_t offset = int_cst_value(TREE_OPERAND(reference, 1));
    for (const Item &item : site->items)
      if (item.inline_offset && offset - item.inline_offset < item.copy_size)
        return item.name;
    return "";
  }
  gimple *definition = SSA_VAR_P(reference) ? code.definition_of(reference) : nullptr;
  if (VAR_P(reference) && !definition && DECL_NAME(reference) &&
      startswith(IDENTIFIER_POINTER(DECL_NAME(reference)), "iftmp."))
    return ""; // the value of a `?:`
  if (DECL_P(reference) && DECL_NAME(reference) && !(definition && DECL_ARTIFICIAL(reference)))
    return name_of(reference);
  if (definition && site && loaded_slot(code, definition) >= 0)
    return site->items[loaded_slot(code, definition)].name;
  if (definition)
    return is_gimple_assign(definition)                ? source_name(gimple_assign_rhs1(definition), depth + 1)
           : DECL_P(reference) && DECL_NAME(reference) ? name_of(reference)
                                                       : "";
  Text name = EXPR_P(reference) ? source_name(TREE_OPERAND(reference, 0), depth + 1) : "";
  tree field = TREE_CODE(reference) == COMPONENT_REF ? TREE_OPERAND(reference, 1) : NULL_TREE;
  if (!field || name.empty() || !DECL_NAME(field) || descriptor_around(reference) || is_class_data(reference))
    return name;
  return name + (lang_GNU_Fortran() ? "%" : ".") + IDENTIFIER_POINTER(DECL_NAME(field));
}

// A size of 0 asks for the address alone, which may lie outside the variable.
Text Printer::address_in(const Place &place, uint64_t size, tree reference) {
  Text offset = text(place.constant, place.offset);
  tree whole = place.variable && DECL_P(place.variable) && !DECL_EXTERNAL(place.variable)
                   ? DECL_SIZE_UNIT(place.variable)
                   : NULL_TREE;
  if (size && !place.offset.empty() && whole && tree_fits_uhwi_p(whole))
    return text(place.start, " + WITHIN(", offset, ", ", size, ", ", tree_to_uhwi(whole), ", ",
                quoted(source_name(reference)), ")");
  return offset == "0" ? place.start : text(place.start, " + (", offset, ")");
}

Text Printer::address_of(tree reference) {
  return "(" + address_in(place_of(reference, false), 0, reference) + ")";
}

Text Printer::access(const char *macro, const Text &type, const Place &place, uint64_t size, tree reference) {
  Text address = address_in(place, size, reference),
       qualified = (TREE_THIS_VOLATILE(reference) && is_computable(TREE_TYPE(reference)) && type[0] != 'b' &&
                            !startswith(type.c_str(), "pair")
                        ? "volatile "
                        : "") +
                   type;
  if (place.is_own)
    return text("(*(", qualified, " *)+(", address, "))"); // READ in devlib/prelude/nvptx.h explains the `+`
  auto object = sources.objects.find(statement);
  bool is_numbered = object != sources.objects.end() && qualified == type_text(TREE_TYPE(reference)) &&
                     strcmp(macro, "READ_CONSTANT") != 0;
  Text whole = text(macro, "(", is_numbered ? text("IN_OBJECT(", qualified, ", ", object->second, ")") : qualified,
                    ", ", address, ", ", quoted(source_name(reference)), ")");
  return is_numbered ? whole + ".value" : whole;
}

static uint64_t alignment_of(tree reference) {
  return std::max(
      get_object_alignment(TREE_CODE(reference) == WITH_SIZE_EXPR ? TREE_OPERAND(reference, 0) : reference) /
          BITS_PER_UNIT,
      1U);
}

// The type by which memory is accessed: the reference's own, one that may alias any, or bytes if it is misaligned.
static Text memory_type(tree reference, bool is_own) {
  tree type = TREE_TYPE(reference);
  uint64_t size = std::max<HOST_WIDE_INT>(int_size_in_bytes(type), 0);
  bool is_pair = TREE_CODE(type) == COMPLEX_TYPE;
  if (alignment_of(reference) < (!is_computable(type) ? TYPE_ALIGN_UNIT(type) : is_pair ? size / 2 : size))
    return blob_text(size, alignment_of(reference));
  return (is_computable(type) && !is_pair && (is_own || !alias_set_of(reference)) ? "loose_" : "") + type_text(type);
}

static bool is_whole(tree variable, tree reference) {
  return type_text(TREE_TYPE(variable)) == type_text(TREE_TYPE(reference));
}

Text Printer::load(tree reference) {
  tree type = TREE_TYPE(reference);
  Place place = place_of(reference, true);
  Text own = type_text(type), held = memory_type(reference, place.is_own);
  if (place.bits)
    return text("narrowed((", own, ")load_bits(", address_in(place, 0, reference), ", ", place.first_bit, ", ",
                place.bits, "), ", place.bits, ")");
  if (place.is_own && place.variable && !place.constant && place.offset.empty() && is_whole(place.variable, reference))
    return local(place.variable);
  if (held[0] == 'b')
    return converted(access("READ", held, place, int_size_in_bytes(type), reference), held, own);
  // clang folds the loads from a constant table only if they are plain.
  bool is_constant = !place.is_own && sources.constant_loads.count(statement) &&
                     !(place.variable && (!DECL_P(place.variable) || TREE_READONLY(place.variable)));
  if (is_constant && (FLOAT_TYPE_P(type) || own == "i32" || own == "u32"))
    return access("READ_CONSTANT", own, place, int_size_in_bytes(type), reference);
  Text loaded = access("READ", held, place, int_size_in_bytes(type), reference);
  bool leads_to_data = POINTER_TYPE_P(type) && !FUNC_OR_METHOD_TYPE_P(TREE_TYPE(type));
  return is_constant && leads_to_data ? "in_device_memory(" + loaded + ")" : loaded;
}

Text Printer::value(tree operand) {
  operand = code.resolved(operand);
  tree_code kind = TREE_CODE(operand);
  if (kind == ADDR_EXPR)
    return address_of(TREE_OPERAND(operand, 0));
  if (kind == CONST_DECL && is_computable(TREE_TYPE(operand)))
    return value(DECL_INITIAL(operand));
  if (CONSTANT_CLASS_P(operand) && is_computable(TREE_TYPE(operand)))
    return constant_text(operand);
  if (kind == VECTOR_CST || (kind == CONSTRUCTOR && VECTOR_TYPE_P(TREE_TYPE(operand))))
    return vector_value(operand);
  if (kind == CONSTRUCTOR)
    return "(" + type_text(TREE_TYPE(operand)) + "{})";
  if (kind == VIEW_CONVERT_EXPR && is_gimple_val(TREE_OPERAND(operand, 0)))
    return text("bits<", type_text(TREE_TYPE(operand)), ">(", value(TREE_OPERAND(operand, 0)), ")");
  if ((kind == REALPART_EXPR || kind == IMAGPART_EXPR) && is_gimple_val(TREE_OPERAND(operand, 0)) &&
      check_type(TREE_TYPE(operand)))
    return value(TREE_OPERAND(operand, 0)) + (kind == REALPART_EXPR ? ".re" : ".im");
  if (kind == WITH_SIZE_EXPR)
    refuse("device code cannot pass an object of variable size by value", "pass its address");
  if (CONVERT_EXPR_P(operand))
    return conversion(TREE_TYPE(operand), TREE_OPERAND(operand, 0));
  if (BINARY_CLASS_P(operand))
    return "(" + arithmetic(kind, TREE_TYPE(operand), TREE_OPERAND(operand, 0), TREE_OPERAND(operand, 1)) + ")";
  return COMPARISON_CLASS_P(operand) ? comparison(kind, TREE_OPERAND(operand, 0), TREE_OPERAND(operand, 1))
                                     : load(operand);
}

Text Printer::store(tree reference, const Text &stored) {
  Place place = place_of(reference, false);
  Text own = type_text(TREE_TYPE(reference)), held = memory_type(reference, place.is_own);
  if (place.bits)
    return text("store_bits(", address_in(place, 0, reference), ", ", place.first_bit, ", ", place.bits, ", ", stored,
                ");");
  if (place.is_own && place.variable && !place.constant && place.offset.empty() && is_whole(place.variable, reference))
    return text(local(place.variable), " = ", stored, ";");
  return text(access("WRITE", held, place, int_size_in_bytes(TREE_TYPE(reference)), reference), " = ",
              held[0] == 'b' ? converted(stored, own, held) : stored, ";");
}

// A base class may lend the padding at its end to what follows it.
static uint64_t occupied_size(tree reference) {
  tree size = TREE_CODE(reference) == COMPONENT_REF ? DECL_SIZE_UNIT(TREE_OPERAND(reference, 1))
                                                    : TYPE_SIZE_UNIT(TREE_TYPE(reference));
  return size && tree_fits_uhwi_p(size) ? tree_to_uhwi(size) : 0;
}

Text Printer::copy(tree target, tree source) {
  bool clears = TREE_CODE(source) == CONSTRUCTOR;
  uint64_t size = clears ? occupied_size(target) : std::min(occupied_size(target), occupied_size(source));
  if (!size || is_empty_type(TREE_TYPE(target)))
    return "";
  uint64_t alignment = std::min<uint64_t>(
      {alignment_of(target), clears ? SLOT_SIZE : alignment_of(source), SLOT_SIZE, least_bit_hwi(size)});
  Text type = blob_text(size, alignment), to = access("WRITE", type, place_of(target, false), size, target);
  Text from = clears ? type + "{}" : access("READ", type, place_of(source, true), size, source);
  if (size <= LARGEST_BLOB_COPY)
    return text(to, " = ", from, ";");
  return clears ? text("clear_words(", to, ");") : text("copy_words(", to, ", ", from, ");");
}

} // namespace gpuld
