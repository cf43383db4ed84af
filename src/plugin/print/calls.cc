// Calls: of functions, of GCC's built-ins, and of its internal functions. A built-in that needs no special care is the
// device library's function of the same name, or `gpuld_NAME` if C has none.
#include "plugin/print/printer.h"

#include "plugin/lower/calls.h"
#include "plugin/model/construct.h"

namespace gpuld {

constexpr uint64_t LARGEST_INLINE_MEMCPY = 32;

static const std::map<Text, const char *> atomic_operations = {
    {"add", "Add"}, {"sub", "Add"},   {"and", "And"},          {"or", "Or"},
    {"xor", "Xor"}, {"nand", "Nand"}, {"exchange", "Replace"}, {"set", "Replace"}};

Text Printer::with_result(const gcall *call, const Text &result, const Text &type) {
  tree target = gimple_call_lhs(call);
  if (!target || type == "void")
    return "(void)" + result + ";";
  Text own = converted(result, type, type_text(TREE_TYPE(target)));
  if (!placement.lent.count(statement) || (is_gimple_reg(target) || place_of(target, false).is_own))
    return store(target, own);
  return text("{ auto result = ", own, "; synchronise(", group(mode()), "); if (", group(mode()), ".rank == 0) ",
              store(target, "result"), " }");
}

// As a structure, with each at its own alignment.
Text Printer::variable_arguments(const gcall *call, size_t first, Text &before) {
  std::vector<Text> values;
  if (first == gimple_call_num_args(call))
    return "nullptr";
  before += "struct { ";
  for (size_t index = first; index < gimple_call_num_args(call); index++) {
    before += text(type_text(TREE_TYPE(gimple_call_arg(call, index))), " m", index, "; ");
    values.push_back(value(gimple_call_arg(call, index)));
  }
  before += "} rest = {" + listed(values) + "}; ";
  return "(pointer)&rest";
}

Text Printer::group_argument() {
  unsigned dimensions = 0;
  for (size_t span = code.span_of(statement); span; span = code.spans[span].parent)
    dimensions |= code.spans[span].shape().levels & LEVEL_GANG ? 1U << code.spans[span].shape().gang_dimension : 0;
  uses_exchange |= mode() != MODE_THREAD;
  return mode() == MODE_GANG && dimensions ? text("without_gangs(gang, ", dimensions, ")") : group(mode());
}

// gfortran calls a type's finaliser as a subroutine, though it returns a status. A GPU's driver sizes the stack for the
// functions that have a call's own prototype.
static bool calls_finaliser(const Code &code, const gcall *call) {
  gimple *load = lang_GNU_Fortran() ? code.definition_of(code.original(gimple_call_fn(call))) : nullptr;
  return load && gimple_assign_load_p(load) && is_field(gimple_assign_rhs1(load), "_final");
}

// With no symbol it is a call through a pointer.
Text Printer::plain_call(gcall *call, const Symbol *symbol) {
  Signature own = signature_of(call);
  if (!symbol && calls_finaliser(code, call))
    own.result = type_text(integer_type_node);
  own.has_group = symbol && symbol->signature.has_group;
  const Signature &signature = symbol && symbol->signature.fits(own) ? symbol->signature : own;
  tree pointer = gimple_call_fn(call), target = gimple_call_lhs(call);
  if (!symbol && TREE_CODE(pointer) == OBJ_TYPE_REF)
    note_virtual_call(std::exchange(pointer, OBJ_TYPE_REF_EXPR(pointer)));
  Text callee = symbol ? symbol->name : value(pointer), before;
  if (&signature == &own)
    callee = text("((", own.result, " (*)(", listed(own.all_parameters()), "))", callee, ")");
  std::vector<Text> arguments;
  if (signature.has_group)
    arguments.push_back(group_argument());
  if (signature.has_result)
    arguments.push_back(target ? address_of(target)
                               : "(pointer)&" + local(create_tmp_var_raw(gimple_call_return_type(call))));
  if (signature.has_chain)
    arguments.push_back(gimple_call_chain(call) ? value(gimple_call_chain(call)) : "nullptr");
  for (unsigned index = 0; index < signature.parameters.size(); index++) {
    tree argument = gimple_call_arg(call, index);
    if (FLOAT_TYPE_P(TREE_TYPE(argument)) && !VECTOR_TYPE_P(TREE_TYPE(argument)))
      check_type(TREE_TYPE(argument));
    arguments.push_back(TREE_ADDRESSABLE(TREE_TYPE(argument))
                            ? address_of(argument)
                            : converted(value(argument), type_text(TREE_TYPE(argument)), signature.parameters[index]));
  }
  if (signature.is_variadic)
    arguments.push_back(variable_arguments(call, signature.parameters.size(), before));
  Text whole = "HERE(\"\"); " + with_result(call, callee + "(" + listed(arguments) + ")", signature.result);
  return before.empty() ? whole : "{ " + before + whole + " }";
}

static std::vector<Text> words_of(const Text &name) {
  std::vector<Text> words;
  for (size_t start = 0; (start = name.find_first_not_of('_', start)) != Text::npos; start += words.back().size())
    words.push_back(name.substr(start, name.find('_', start) - start));
  return words;
}

// Whether the statement's pointers could lead into the stack of the thread that runs it.
bool Printer::may_reach_frame() const {
  auto has_own = [&](const gimple *one, unsigned how) {
    const std::vector<Touch> &all = touches.of(one);
    return std::any_of(all.begin(), all.end(),
                       [&](const Touch &touch) { return touch.how & how && placement.is_own(touch.target); });
  };
  return !site || has_own(statement, ATOMIC) || near_size(rooms, MODE_THREAD) ||
         std::any_of(code.statements.begin(), code.statements.end(),
                     [&](const gimple *one) { return has_own(one, ESCAPES); });
}

// The name of a built-in spells what it does: `__atomic_add_fetch_4`, `__sync_bool_compare_and_swap_8`.
Text Printer::atomic_call(gcall *call) {
  tree callee = gimple_call_fndecl(call);
  auto argument = [&](unsigned index) { return value(gimple_call_arg(call, index)); };
  std::vector<Text> words = words_of(IDENTIFIER_POINTER(DECL_NAME(callee)));
  auto has = [&](const char *word) { return std::count(words.begin(), words.end(), word) != 0; };
  if (has("fence") || has("synchronize"))
    return "fence();";
  Text at = text("HERE(", quoted(source_name(gimple_call_arg(call, 0))), "); "),
       type = type_text(gimple_call_return_type(call));
  const char *update = may_reach_frame() ? "update_anywhere(" : "atomic_update(";
  if (tree_code how = atomic_operator(callee))
    return at + with_result(call,
                            text(update,
                                 how == PLUS_EXPR  ? "Add"
                                 : how == MIN_EXPR ? "Minimum"
                                                   : "Maximum",
                                 "(), ", argument(0), ", (", type, ")", argument(1), ")"),
                            type);
  Text word = words.back().size() == 1 ? text("u", (words.back()[0] - '0') * BITS_PER_UNIT) : "", result;
  auto operand = [&](unsigned index) { return text("(", word, ")", argument(index)); };
  auto how = std::find_if(atomic_operations.begin(), atomic_operations.end(),
                          [&](const auto &entry) { return has(entry.first.c_str()); });
  if (word.empty()) {
    refuse("device code has atomic operations on 1, 2, 4 and 8 bytes only", "use a smaller type");
  } else if (has("compare") && has("exchange")) {
    result = text("atomic_compare_exchange(", argument(0), ", ", argument(1), ", ", operand(2), ")");
  } else if (has("compare")) {
    result = text("(compare_and_swap(", argument(0), ", ", operand(1), ", ", operand(2), ")",
                  has("bool") ? " == " + operand(1) : "", ")");
  } else if (has("load")) {
    result = text("atomic_load<", word, ">(", argument(0), ")");
  } else if (how == atomic_operations.end()) {
    result = text("atomic_store(", argument(0), ", ", has("store") ? operand(1) : "(" + word + ")0", ")");
  } else {
    Text part = has("sub") ? text("(", word, ")-", operand(1)) : operand(1);
    result = text(update, how->second, "(), ", argument(0), ", ", part, ")");
    result =
        has("fetch") && words[1] != "fetch" ? text("apply(", how->second, "(), ", result, ", ", part, ")") : result;
  }
  tree order = gimple_call_arg(call, gimple_call_num_args(call) - (has("compare") && has("exchange") ? 2 : 1));
  Text fence = has("sync") || !integer_zerop(order) ? " fence(); " : "";
  return at + fence + with_result(call, result, type) + fence;
}

Text Printer::internal_call(gcall *call) {
  tree target = gimple_call_lhs(call);
  auto argument = [&](unsigned index) { return value(gimple_call_arg(call, index)); };
  Text type = target ? type_text(TREE_TYPE(target)) : "void";
  internal_fn function = gimple_call_internal_fn(call);
  if (!target || !check_type(TREE_TYPE(target)))
    return "";
  switch (function) {
  case IFN_ADD_OVERFLOW:
  case IFN_SUB_OVERFLOW:
  case IFN_MUL_OVERFLOW:
    return text("{ ", type, " both; both.im = __builtin_",
                function == IFN_ADD_OVERFLOW   ? "add"
                : function == IFN_SUB_OVERFLOW ? "sub"
                                               : "mul",
                "_overflow(", argument(0), ", ", argument(1), ", &both.re); ", store(target, "both"), " }");
  case IFN_FMIN:
  case IFN_FMAX:
    return store(target, arithmetic(function == IFN_FMIN ? MIN_EXPR : MAX_EXPR, TREE_TYPE(target),
                                    gimple_call_arg(call, 0), gimple_call_arg(call, 1)));
  case IFN_SQRT: // of a double, to find a row in a triangular nest
    return store(target, "__builtin_sqrt(" + argument(0) + ")");
  case IFN_ATOMIC_COMPARE_EXCHANGE: { // (address, expected, wanted, flags, order, order on failure)
    Text word = type_text(TREE_TYPE(TREE_TYPE(target)));
    Text fence = integer_zerop(gimple_call_arg(call, 4)) && integer_zerop(gimple_call_arg(call, 5)) ? "" : "fence(); ";
    return text("{ HERE(", quoted(source_name(gimple_call_arg(call, 0))), "); ", fence, type,
                " both; both.re = compare_and_swap(", argument(0), ", (", word, ")", argument(1), ", (", word, ")",
                argument(2), "); both.im = both.re == ", argument(1), "; ", fence, store(target, "both"), " }");
  }
  case IFN_BUILTIN_EXPECT:
  case IFN_LAUNDER:
  case IFN_ANNOTATE:
    return store(target, argument(0));
  case IFN_GOMP_SIMD_LAST_LANE:
    return store(target, argument(1));
  case IFN_GOMP_SIMD_VF:
    return store(target, "1");
  case IFN_GOMP_SIMD_LANE:
  case IFN_GOMP_USE_SIMT:
    return store(target, "0");
  default:
    refuse(text("device code cannot use GCC's ", internal_fn_name(function)),
           function == IFN_VA_ARG ? "give the function a fixed list of parameters"
                                  : "compile this file without the flag or feature that needs it");
    return "";
  }
}

// gfortran gives a library's name even to the built-ins that no library has.
static Text builtin_name(tree function) {
  static const std::set<Text> unknown = {"powi", "powif", "cexpi", "cexpif", "iround", "iroundf"};
  return unknown.count(ptx_name(function)) ? "__builtin_" + ptx_name(function) : ptx_name(function);
}

Text Printer::builtin_call(gcall *call) {
  tree callee = gimple_call_fndecl(call);
  auto argument = [&](unsigned index) { return gimple_call_arg(call, index); };
  Text name = builtin_name(callee), type = type_text(gimple_call_return_type(call));
  switch (DECL_FUNCTION_CODE(callee)) {
  case BUILT_IN_EXPECT:
  case BUILT_IN_EXPECT_WITH_PROBABILITY:
  case BUILT_IN_ASSUME_ALIGNED:
    return with_result(call, value(argument(0)), type_text(TREE_TYPE(argument(0))));
  case BUILT_IN_CONSTANT_P:
    return with_result(call, "0", "i32");
  case BUILT_IN_OBJECT_SIZE:
  case BUILT_IN_DYNAMIC_OBJECT_SIZE:
    return with_result(call, text("(", value(argument(1)), " & 2 ? 0 : ~0UL)"), "u64");
  case BUILT_IN_RETURN_ADDRESS:
    return with_result(call, "nullptr", "pointer");
  case BUILT_IN_PREFETCH:
    return "";
  case BUILT_IN_UNREACHABLE:
    return "__builtin_unreachable();";
  case BUILT_IN_GOACC_PARLEVEL_ID:
  case BUILT_IN_GOACC_PARLEVEL_SIZE:
    return with_result(
        call,
        text(DECL_FUNCTION_CODE(callee) == BUILT_IN_GOACC_PARLEVEL_ID ? "number_at_level(" : "count_at_level(",
             code.kernel || code.top() == MODE_GANG ? "gang" : "own", ", ", value(argument(0)), ")"),
        "u32");
  case BUILT_IN_MEMCPY:
  case BUILT_IN_MEMMOVE:
    if (!gimple_call_lhs(call) && tree_fits_uhwi_p(argument(2)) &&
        tree_to_uhwi(argument(2)) - 1 < LARGEST_INLINE_MEMCPY) {
      Text bytes = blob_text(tree_to_uhwi(argument(2)), 1);
      return text("{ ", bytes, " moved = READ(", bytes, ", ", value(argument(1)), ", \"\"); WRITE(", bytes, ", ",
                  value(argument(0)), ", \"\") = moved; }");
    }
    break;
  default:
    break;
  }
  if (!startswith(name.c_str(), "__builtin_") && prototype_p(TREE_TYPE(callee)))
    return plain_call(call, &function_symbol(callee, call, here()));
  name = startswith(name.c_str(), "__builtin_") ? "gpuld" + name.substr(strlen("__builtin")) : name;
  // A built-in for any type has no prototype.
  if (!prototype_p(TREE_TYPE(callee)) && gimple_call_num_args(call) && type_text(TREE_TYPE(argument(0))) == "f32")
    name += "f";
  return plain_call(call, &library_symbol(name, signature_of(call), here()));
}

// gfortran has filled in the statement's record just before, in the same block.
static bool starts_formatted_output(gcall *call) {
  enum { IS_LIST_DIRECTED = 1 << 7, HAS_INTERNAL_UNIT = 1 << 14 };
  if (!gimple_call_fndecl(call) || ptx_name(gimple_call_fndecl(call)) != "_gfortran_st_write")
    return false;
  for (gimple_stmt_iterator at = gsi_for_stmt(call); !gsi_end_p(at); gsi_prev(&at))
    if (gimple_assign_single_p(gsi_stmt(at)) && is_field(gimple_assign_lhs(gsi_stmt(at)), "flags") &&
        tree_fits_shwi_p(gimple_assign_rhs1(gsi_stmt(at))))
      return (tree_to_shwi(gimple_assign_rhs1(gsi_stmt(at))) & (IS_LIST_DIRECTED | HAS_INTERNAL_UNIT)) !=
             IS_LIST_DIRECTED;
  return false;
}

Text Printer::call_text(gcall *call) {
  tree callee = gimple_call_fndecl(call);
  if (gimple_call_internal_p(call))
    return internal_call(call);
  if (room_calls.count(call))
    return room_call(call);
  if (marker_of(call))
    return marker_text(call);
  if (is_atomic_builtin(call))
    return atomic_call(call);
  if (starts_directive(callee)) {
    refuse("this OpenMP directive cannot be used in device code", "move it to a function that only the host runs");
    return "";
  }
  if (takes_thread(callee))
    return placement.is_in_unison ? unison_call(call, ptx_name(callee)) : thread_call(call, ptx_name(callee));
  if (starts_formatted_output(call))
    refuse("device code cannot write to a variable, or in any format but '*'",
           "use 'print *' with numbers and characters");
  // Sanitizers and profilers watch the host's copy.
  if (callee &&
      (startswith(ptx_name(callee).c_str(), "__ubsan_") || startswith(ptx_name(callee).c_str(), "__cyg_profile_func_")))
    return "";
  if (callee && fndecl_built_in_p(callee, BUILT_IN_NORMAL) && !seen_definition(callee))
    return builtin_call(call);
  if (callee && fndecl_built_in_p(callee, BUILT_IN_MD))
    return host_instruction(call);
  return plain_call(call, callee ? &function_symbol(callee, call, here()) : nullptr);
}

} // namespace gpuld
