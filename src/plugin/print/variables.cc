// Variables of static storage. A declared one is the twin of the host's, under the same name. Constants, a routine's
// own static variables and the tables of virtual functions are copies that only this file's device code sees.
#include "plugin/print/symbols.h"

#include "plugin/data/constants.h"
#include "plugin/data/globals.h"
#include "plugin/device/code.h"

namespace gpuld {

// A declared table up to this size is also copied, so that its values are known where it is read.
constexpr HOST_WIDE_INT LARGEST_FOLDED_TABLE = 4096;

namespace {

struct Global {
  tree object;
  Use use;
  Text name, type, value;
  bool is_finished;
};

// A variable's bytes, and the addresses among them.
struct Image {
  std::vector<unsigned char> bytes;
  std::map<uint64_t, Text> addresses;
};

} // namespace

static std::vector<std::unique_ptr<Global>> globals;
static std::map<tree, Global *> globals_by_object;
static std::map<tree, Text> constant_names;
static Text constant_definitions, missing_functions;
static std::set<HOST_WIDE_INT> virtual_calls;
static std::set<Text> read_helpers;

static uint64_t size_of_object(tree object) {
  tree size = DECL_P(object) && DECL_SIZE_UNIT(object) ? DECL_SIZE_UNIT(object) : TYPE_SIZE_UNIT(TREE_TYPE(object));
  return size && tree_fits_uhwi_p(size) ? tree_to_uhwi(size) : 0;
}

static tree initial_value(tree object) {
  tree value = DECL_P(object) ? DECL_INITIAL(object) : object;
  return value == error_mark_node ? NULL_TREE : value;
}

static bool is_link(tree object) {
  return DECL_P(object) && has_attribute(object, "omp declare target link");
}

static bool is_twin(tree object) {
  return VAR_P(object) && is_for_device(object) && !is_devices_own(object) && !DECL_VIRTUAL_P(object);
}

static Text failure(const Text &message, Use use) {
  Signature signature;
  signature.result = "void", signature.parameters = {"pointer"};
  return text(library_symbol("gpuld_fail", signature, use).name, "((pointer)", quoted(message), ");");
}

// gfortran makes these for a type: the field `_copy` of its table leads to `__copy_MODULE_TYPE`.
static bool is_read_helper(tree object) {
  return DECL_NAME(object) && std::any_of(read_helpers.begin(), read_helpers.end(), [&](const Text &field) {
           return startswith(IDENTIFIER_POINTER(DECL_NAME(object)), text("_", field, "_").c_str());
         });
}

// A type's table lists functions that a device may never call, and that it could not run.
static Text entry_of_table(tree function, Use use) {
  const cgraph_node *node = cgraph_node::get(function);
  // A thunk calls a local alias, and its place in a second base's table is not its target's number.
  tree target = node && node->thunk && node->callees ? node->callees->callee->ultimate_alias_target()->decl : function;
  bool is_called = target != function ? !virtual_calls.empty()
                                      : DECL_VINDEX(target) && tree_fits_shwi_p(DECL_VINDEX(target)) &&
                                            virtual_calls.count(tree_to_shwi(DECL_VINDEX(target)));
  if (is_for_device(target) || ((is_called || is_read_helper(target)) && seen_definition(target)))
    return function_address(function, use);
  static std::map<tree, Text> names;
  if (!names.count(target)) {
    Text name = identifier_of(target, "m", names.size());
    Text message = "device code called " + display_name(target) + " through a table; give it a 'routine' directive";
    missing_functions += text("static FUNCTION void ", name, "() { ", failure(message, use), " }\n");
    names[target] = name;
  }
  return "(pointer)" + names[target];
}

static Text variable_address(tree object, Use use, bool is_initial_value = false);

static Text address_constant(tree value, const Global &global) {
  STRIP_NOPS(value);
  if (TREE_CODE(value) == POINTER_PLUS_EXPR && TREE_CODE(TREE_OPERAND(value, 1)) == INTEGER_CST)
    return text(address_constant(TREE_OPERAND(value, 0), global), " + ", int_cst_value(TREE_OPERAND(value, 1)));
  poly_int64 offset;
  tree base =
      TREE_CODE(value) == ADDR_EXPR ? get_addr_base_and_unit_offset(TREE_OPERAND(value, 0), &offset) : NULL_TREE;
  if (base && TREE_CODE(base) == FUNCTION_DECL)
    return is_table_of_type(global.object) ? entry_of_table(base, global.use) : function_address(base, global.use);
  // A table's other entries describe its type, for `dynamic_cast` and the like.
  if (base && is_table_of_type(global.object) && !(is_table_of_type(base) && initial_value(base)) &&
      !(VAR_P(base) && is_read_helper(base) && !DECL_EXTERNAL(base)))
    return "nullptr";
  if (base && TREE_CODE(base) == COMPOUND_LITERAL_EXPR)
    base = COMPOUND_LITERAL_EXPR_DECL(base);
  if (base && TREE_CODE(base) == STRING_CST && TYPE_ALIGN_UNIT(TREE_TYPE(base)) == 1)
    return text("(pointer)", quoted(Text(TREE_STRING_POINTER(base), TREE_STRING_LENGTH(base))), " + ",
                offset.to_constant());
  if (base && (DECL_P(base) || CONSTANT_CLASS_P(base)) && !is_link(base))
    return text(variable_address(base, global.use, true), " + ", offset.to_constant());
  return "(pointer)" + refusal(global.use, "the value of " + display_name(global.object) + " cannot be put on a device",
                               "assign it in device code");
}

static void encode(tree value, uint64_t offset, const Global &global, Image &image) {
  HOST_WIDE_INT size = int_size_in_bytes(TREE_TYPE(value));
  size = std::min<HOST_WIDE_INT>(size < 0 || offset == 0 ? HOST_WIDE_INT_MAX : size,
                                 static_cast<HOST_WIDE_INT>(image.bytes.size() - offset));
  if (size <= 0 || initializer_zerop(value) ||
      native_encode_initializer(value, &image.bytes[offset], static_cast<int>(size)))
    return;
  if (TREE_CODE(value) != CONSTRUCTOR) {
    image.addresses[offset] = address_constant(value, global);
    return;
  }
  tree type = TREE_TYPE(value), key, part;
  HOST_WIDE_INT low = TREE_CODE(type) == ARRAY_TYPE && TYPE_DOMAIN(type)
                          ? int_cst_value(TYPE_MIN_VALUE(TYPE_DOMAIN(type)))
                          : 0,
                next = low;
  tree field = TREE_CODE(type) == ARRAY_TYPE ? NULL_TREE : TYPE_FIELDS(type);
  unsigned index;
  FOR_EACH_CONSTRUCTOR_ELT(CONSTRUCTOR_ELTS(value), index, key, part) {
    if (TREE_CODE(type) != ARRAY_TYPE) {
      // The sanitizers' records give their fields in order, with no names.
      key = key ? key : field;
      field = DECL_CHAIN(key);
      encode(DECL_BIT_FIELD(key) && !integer_zerop(part) ? build1(NOP_EXPR, ptr_type_node, key) : part,
             offset + int_byte_position(key), global, image);
      continue;
    }
    bool is_range = key && TREE_CODE(key) == RANGE_EXPR;
    next = !key ? next : int_cst_value(is_range ? TREE_OPERAND(key, 0) : key);
    for (HOST_WIDE_INT last = is_range ? int_cst_value(TREE_OPERAND(key, 1)) : next; next <= last; next++)
      encode(part, offset + (next - low) * int_size_in_bytes(TREE_TYPE(type)), global, image);
  }
}

static void lay_out(Global &global) {
  tree object = global.object, value = is_link(object) || (DECL_P(object) && DECL_EXTERNAL(object) && is_twin(object))
                                           ? NULL_TREE
                                           : initial_value(object);
  uint64_t size = is_link(object) ? SLOT_SIZE : size_of_object(object);
  Image image;
  if (value && !initializer_zerop(value)) {
    image.bytes.resize(size);
    encode(value, 0, global, image);
  }
  std::vector<Text> items;
  if (image.addresses.empty()) {
    while (!image.bytes.empty() && !image.bytes.back())
      image.bytes.pop_back();
    for (unsigned char byte : image.bytes)
      items.push_back(text(byte));
    global.type =
        blob_text(size, is_link(object)  ? SLOT_SIZE
                        : DECL_P(object) ? std::max(DECL_ALIGN_UNIT(object), TYPE_ALIGN_UNIT(TREE_TYPE(object)))
                                         : TYPE_ALIGN_UNIT(TREE_TYPE(object)));
  } else {
    image.bytes.resize(ROUND_UP(size, SLOT_SIZE));
    for (uint64_t offset = 0, word; offset < size; offset += SLOT_SIZE) {
      memcpy(&word, &image.bytes[offset], sizeof word);
      items.push_back(image.addresses.count(offset) ? image.addresses[offset] : text("(pointer)", word, "UL"));
    }
    global.type = text("pointers<", items.size(), ">");
  }
  global.value = "{{" + listed(items) + "}}";
  global.is_finished = true;
}

// C++'s own variables are known only by their mangled names.
static bool is_mangled_as(tree object, const char *prefix) {
  return VAR_P(object) && DECL_ARTIFICIAL(object) && startswith(name_of(object).c_str(), prefix);
}

static bool has_device_copy(tree object) {
  bool guards_local_static = is_mangled_as(object, "_ZGVZ") && !DECL_THREAD_LOCAL_P(object);
  if (!VAR_P(object) || is_twin(object) || guards_local_static || (is_read_helper(object) && !DECL_EXTERNAL(object)))
    return true;
  if (DECL_THREAD_LOCAL_P(object))
    return false;
  // Some libraries, such as cuRAND, leave `const` off their tables.
  bool is_library_table =
      DECL_IN_SYSTEM_HEADER(object) && !lang_GNU_Fortran() && TREE_CODE(TREE_TYPE(object)) == ARRAY_TYPE;
  bool is_constant = TREE_READONLY(object) || is_table_of_type(object) || is_library_table ||
                     (DECL_ARTIFICIAL(object) && !DECL_COMMON(object));
  tree owner = decl_function_context(object);
  return (is_constant && initial_value(object)) ||
         (owner && !DECL_EXTERNAL(object) && !DECL_COMMON(object) && seen_definition(owner) &&
          !unit.site_of.count(owner)) ||
         (TREE_READONLY(object) && DECL_ARTIFICIAL(object) && !DECL_EXTERNAL(object));
}

static Text variable_address(tree object, Use use, bool is_initial_value) {
  // An initial value can hold no call.
  auto refused = [&](const Text &message, const Text &fix) {
    return text(is_initial_value ? "(pointer)(" : "refused_address(", refusal(use, message, fix), ")");
  };
  if (const varpool_node *node = VAR_P(object) ? varpool_node::get(object) : nullptr)
    object = const_cast<varpool_node *>(node)->ultimate_alias_target()->decl;
  if (is_mangled_as(object, "_ZTI"))
    return refused("device code cannot use 'throw', 'dynamic_cast' or 'typeid'",
                   "return an error code, or ask the object through a virtual function");
  bool is_elsewhere = is_table_of_type(object) && !initial_value(object);
  if (!is_elsewhere && !has_device_copy(object) && !adopt_global(object))
    return refused(display_name(object) + " is a variable of the host, which device code cannot reach",
                   "name it in a 'declare' directive, or pass it as an argument");
  Global *&global = globals_by_object[object];
  if (!global) {
    globals.emplace_back(global = new Global{object, use, identifier_of(object, "g", globals.size()), "", "", false});
    if (is_elsewhere)
      refuse_symbol(ptx_name(object), use,
                    "device code cannot make an object of this type, whose table of functions is in another file",
                    lang_GNU_Fortran() ? "declare the dummy argument as 'type' and not 'class'"
                                       : "define its virtual functions inline, in the class's header");
  }
  if (is_link(object) && is_adopted(object))
    return text("({ pointer at = *(pointer *)&", global->name, "; if (!at) ",
                failure("device code used " + display_name(object) + ", which is not present on the device", use),
                " at; })");
  return is_link(object) ? "(*(pointer *)&" + global->name + ")" : "(pointer)&" + global->name;
}

// clang would put a `const` outside a function in the GPU's constant bank, which is small, and slow unless a warp reads
// one element.
static Text constant_address(tree object, Use use) {
  Text &name = constant_names[object];
  if (name.empty()) {
    Global copy = {DECL_P(object) ? copy_node(object) : object, use, "", "", "", false};
    if (VAR_P(copy.object))
      DECL_ATTRIBUTES(copy.object) = NULL_TREE;
    lay_out(copy);
    name = identifier_of(object, "c", constant_names.size());
    constant_definitions += text("INLINE pointer ", name, "() { static VARIABLE const ", copy.type,
                                 " value = ", copy.value, "; return (pointer)&value; }\n");
  }
  return name + "()";
}

Text global_address(tree object, Use use, bool is_only_read) {
  if (TREE_CODE(object) == STRING_CST && TYPE_ALIGN_UNIT(TREE_TYPE(object)) == 1 &&
      size_of_object(object) <= static_cast<uint64_t>(TREE_STRING_LENGTH(object)))
    return "(pointer)" + quoted(Text(TREE_STRING_POINTER(object), TREE_STRING_LENGTH(object)));
  tree value = initial_value(object);
  bool is_plain = value && (!VAR_P(object) || (TREE_READONLY(object) && !TREE_THIS_VOLATILE(object))) &&
                  initializer_constant_valid_p(value, TREE_TYPE(value)) == null_pointer_node;
  if (is_plain && (!is_twin(object) || (is_only_read && int_size_in_bytes(TREE_TYPE(object)) <= LARGEST_FOLDED_TABLE)))
    return constant_address(object, use);
  return variable_address(object, use);
}

static void reopen_tables() {
  for (const auto &global : globals)
    global->is_finished &= !is_table_of_type(global->object);
}

void note_virtual_call(tree reference) {
  if (virtual_calls.insert(tree_to_shwi(OBJ_TYPE_REF_TOKEN(reference))).second)
    reopen_tables();
}

void note_field(tree reference) {
  for (const char *helper : {"_copy", "_def_init", "_final", "_deallocate"})
    if (lang_GNU_Fortran() && is_field(reference, helper) && read_helpers.insert(helper).second)
      reopen_tables();
}

bool finish_variables() {
  bool any = false;
  // NOLINTNEXTLINE(modernize-loop-convert): the list grows
  for (size_t index = 0; index < globals.size(); index++)
    if (!globals[index]->is_finished)
      lay_out(*globals[index]), any = true;
  return any;
}

Text variable_definitions() {
  Text declarations = missing_functions, definitions;
  for (const auto &global : globals) {
    tree object = global->object;
    bool is_named = is_twin(object) || (is_table_of_type(object) && !initial_value(object));
    bool is_public = is_named && TREE_PUBLIC(object);
    Text start = is_public ? "" : "namespace { ", end = is_public ? ";\n" : "; }\n",
         declarator = text("VARIABLE ", global->type, " ", global->name);
    declarations +=
        text(start, "extern ", declarator, is_named ? " SYMBOL(" + quoted(ptx_name(object)) + ")" : "", end);
    if (is_named && DECL_EXTERNAL(object))
      continue;
    // The runtime reads and writes a twin, where clang cannot see.
    start += !is_named                                                         ? ""
             : !is_public                                                      ? "__attribute__((used)) "
             : DECL_WEAK(object) || DECL_COMMON(object) || DECL_COMDAT(object) ? "__attribute__((weak)) "
                                                                               : "";
    definitions += text(start, declarator, " = ", global->value, end);
  }
  return declarations + definitions + constant_definitions;
}

} // namespace gpuld
