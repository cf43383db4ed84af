// Functions. Only those that a directive puts on the device are seen by other files. Any other that device code reaches
// is the file's own copy, which clang may inline and drop.
#include "plugin/print/symbols.h"

#include "format/marks.h"
#include "plugin/device/teams.h"
#include "plugin/device/unison.h"
#include "plugin/model/construct.h"

namespace gpuld {

static std::map<Text, Symbol> symbols; // by the linker's name
static Text declarations_of_functions, forwarders;
static std::vector<tree> functions_to_print;

std::vector<Text> Signature::all_parameters() const {
  std::vector<Text> all(has_group, "Group");
  all.insert(all.end(), has_result + has_chain, "pointer");
  all.insert(all.end(), parameters.begin(), parameters.end());
  all.insert(all.end(), is_variadic, "pointer");
  return all;
}

bool Signature::fits(const Signature &call) const {
  return has_result == call.has_result && is_variadic == call.is_variadic &&
         parameters.size() == call.parameters.size();
}

// C++ passes by address what it may not copy.
static Text parameter_text(tree type) {
  return TREE_ADDRESSABLE(type) ? "pointer" : type_text(type);
}

static Signature signature_of_type(tree type) {
  Signature signature;
  signature.has_result = TREE_ADDRESSABLE(TREE_TYPE(type));
  signature.result = signature.has_result ? "void" : type_text(TREE_TYPE(type));
  signature.is_variadic = stdarg_p(type);
  for (tree link = TYPE_ARG_TYPES(type); link && !VOID_TYPE_P(TREE_VALUE(link)); link = TREE_CHAIN(link))
    signature.parameters.push_back(parameter_text(TREE_VALUE(link)));
  return signature;
}

// A call with no prototype, or one that breaks it, speaks for itself.
Signature signature_of(const gcall *call) {
  Signature signature = signature_of_type(gimple_call_fntype(call));
  signature.has_chain = gimple_call_chain(call);
  size_t count = gimple_call_num_args(call);
  bool fits = signature.is_variadic ? count >= signature.parameters.size() : count == signature.parameters.size();
  // gfortran's prototypes for some of its own library have a default real for a real of any kind.
  for (unsigned index = 0; fits && index < signature.parameters.size(); index++)
    if (SCALAR_FLOAT_TYPE_P(TREE_TYPE(gimple_call_arg(call, index))))
      signature.parameters[index] = type_text(TREE_TYPE(gimple_call_arg(call, index)));
  if (fits)
    return signature;
  signature.parameters.clear();
  for (unsigned index = 0; index < count; index++)
    signature.parameters.push_back(type_text(TREE_TYPE(gimple_call_arg(call, index))));
  return signature;
}

static Signature signature_of_definition(tree function) {
  Signature signature = signature_of_type(TREE_TYPE(function));
  signature.has_chain = DECL_STRUCT_FUNCTION(function)->static_chain_decl;
  signature.parameters.clear();
  for (tree parameter = DECL_ARGUMENTS(function); parameter; parameter = DECL_CHAIN(parameter))
    signature.parameters.push_back(type_text(TREE_TYPE(parameter)));
  if (is_outlined(function))
    signature.parameters.emplace_back("pointer");
  return signature;
}

bool is_for_device(tree declaration) {
  return has_attribute(declaration, "omp declare target") || has_attribute(declaration, "omp declare target link") ||
         (TREE_CODE(declaration) == FUNCTION_DECL && is_routine(declaration));
}

static const Symbol &add_symbol(const Text &name, tree function, const Signature &signature, const Text &linkage) {
  Symbol &symbol = symbols[name];
  symbol.name = identifier_of(function, "fn", symbols.size());
  symbol.signature = signature;
  // One copy of a `parallel`'s body lets the leader's warp run it together.
  const char *inlining = !is_parallel_body(function) ? ""
                         : is_in_unison(function)    ? "__attribute__((always_inline)) "
                                                     : "__attribute__((noinline)) ";
  symbol.start = text(linkage, "FUNCTION ", inlining, signature.result, " ", symbol.name);
  Text label = linkage == "static " ? "" : " SYMBOL(" + quoted(name) + ")";
  declarations_of_functions += text(symbol.start, "(", listed(signature.all_parameters()), ")", label, ";\n");
  return symbol;
}

// For a routine that the file defines (format/marks.h).
static const Symbol &with_mark(const Symbol &symbol, const Text &name, tree function) {
  if (symbol.signature.has_group && TREE_PUBLIC(function) && !has_plain_entry(function))
    forwarders += text("static FUNCTION void ", symbol.name, "_mark() SYMBOL(", quoted(name + PARALLEL_ROUTINE_MARK),
                       ");\nstatic FUNCTION __attribute__((used)) void ", symbol.name, "_mark() {}\n");
  return symbol;
}

static Text linkage_of(tree function) {
  if (!TREE_PUBLIC(function) || DECL_EXTERNAL(function) || !is_for_device(function))
    return "static ";
  if (DECL_COMDAT(function))
    return cgraph_node::get(function)->forced_by_abi ? "inline __attribute__((used)) " : "static ";
  return DECL_WEAK(function) ? "__attribute__((weak)) " : "";
}

// An alias; the plain entry of a function that takes a group; or a thunk, which first moves `this` to the start of the
// whole object.
static const Symbol &add_forwarder(const cgraph_node *node, tree target, Use use) {
  const Symbol &callee = function_symbol(target, nullptr, use);
  Signature signature = callee.signature;
  signature.has_group &= !has_plain_entry(target);
  const Symbol &symbol = add_symbol(ptx_name(node->decl), node->decl, signature, linkage_of(node->decl));
  std::vector<Text> parameters = signature.all_parameters(), arguments;
  for (Text &parameter : parameters) {
    arguments.push_back(text("p", arguments.size()));
    parameter += " " + arguments.back();
  }
  Text body;
  if (const thunk_info *thunk = node->thunk ? thunk_info::get(const_cast<cgraph_node *>(node)) : nullptr) {
    const Text &self = arguments[signature.has_group + signature.has_result];
    if (!thunk->this_adjusting)
      body =
          refusal(use, "a covariant result is not supported in device code", "return the base class's type") + "(); ";
    body += text(self, " += ", thunk->fixed_offset, "; ");
    if (thunk->virtual_offset_p)
      body += text(self, " += *(loose_i64 *)(*(loose_pointer *)", self, " + ", thunk->virtual_value, "); ");
  }
  arguments.insert(arguments.begin(), has_plain_entry(target), "alone()");
  forwarders += text(symbol.start, "(", listed(parameters), ") { ", body, "return ", callee.name, "(",
                     listed(arguments), "); }\n");
  return with_mark(symbol, ptx_name(node->decl), node->decl);
}

// Any other undefined function may be another file's, and the device linker looks for it.
static bool is_of_a_host_library(tree function, const Text &name) {
  return !is_for_device(function) &&
         (fndecl_built_in_p(function) || DECL_IN_SYSTEM_HEADER(function) || takes_thread(function) ||
          startswith(name.c_str(), "_gfortran_") || startswith(name.c_str(), "__cxa_"));
}

// libgfortran ends the name of an intrinsic with a kind, as in `_gfortran_cpu_time_4`.
static Text intrinsic_name(const Text &symbol) {
  Text name = symbol.substr(strlen("_gfortran_"));
  name = ISDIGIT(name.back()) ? name.substr(0, name.rfind('_')) : name;
  return name == "random" || name == "arandom" ? "random_number" : name;
}

static void refuse_if_missing(const Text &name, const Text &shown, Use use) {
  bool throws = name == "__cxa_throw" || name == "__cxa_rethrow";
  if (throws || name == "__cxa_allocate_exception")
    refuse_symbol(name, use, throws ? "device code cannot throw an exception" : "device code cannot make an exception",
                  "return an error code, or keep this to the host with 'if (!acc_on_device(acc_device_not_host))'");
  else if (startswith(name.c_str(), "_gfortran_st_") || startswith(name.c_str(), "_gfortran_transfer_"))
    refuse_symbol(name, use, "this input or output is not available in device code",
                  "use 'print *' with numbers and characters, or move it out of the region");
  else if (startswith(name.c_str(), "_gfortran_"))
    refuse_symbol(name, use, "'" + intrinsic_name(name) + "' is not available in device code",
                  intrinsic_name(name) == "random_number"
                      ? "fill an array before the region, or use a generator of the module 'openacc_curand'"
                      : "move the call out of the region");
  else
    refuse_symbol(name, use, shown + " is not available in device code",
                  "move the call out of the region, or define the function as a routine");
}

const Symbol &library_symbol(const Text &name, const Signature &signature, Use use) {
  if (symbols.count(name))
    return symbols[name];
  refuse_if_missing(
      name, "'" + (startswith(name.c_str(), "gpuld_") ? "__builtin" + name.substr(strlen("gpuld")) : name) + "'", use);
  return add_symbol(name, void_node, signature, "");
}

const Symbol &function_symbol(tree function, const gcall *call, Use use) {
  const cgraph_node *node = cgraph_node::get(function);
  tree definition = seen_definition(function);
  function = definition && (use.function || linkage_of(function) == "static ") ? definition : function;
  Text name = ptx_name(function) + (has_plain_entry(function) ? "$group" : "");
  if (symbols.count(name))
    return symbols[name];
  if (node && node->thunk && node->callees)
    return add_forwarder(node, node->callees->callee->decl, use);
  if (definition && definition != function)
    return add_forwarder(node, definition, use);
  Signature signature = definition ? signature_of_definition(definition)
                        : call     ? signature_of(call)
                                   : signature_of_type(TREE_TYPE(function));
  signature.has_group = routine_levels(function);
  if (definition) {
    note_caller(definition, use);
    functions_to_print.push_back(definition);
  } else if (is_of_a_host_library(function, name)) {
    refuse_if_missing(name, display_name(function), use);
  }
  if (!definition)
    return add_symbol(name, function, signature, "");
  Text linkage = has_plain_entry(definition) ? "static " : linkage_of(definition);
  return with_mark(add_symbol(name, function, signature, linkage), name, function);
}

const Symbol &entry_symbol(tree function, Use use) {
  if (!has_plain_entry(function))
    return function_symbol(function, nullptr, use);
  return symbols.count(ptx_name(function)) ? symbols[ptx_name(function)]
                                           : add_forwarder(cgraph_node::get(function), function, use);
}

Text function_address(tree function, Use use) {
  if (routine_levels(function) && !has_plain_entry(function))
    return "(pointer)" +
           refusal(use,
                   "device code cannot take the address of " + display_name(function) + ", a routine that is not 'seq'",
                   "call it directly");
  return "(pointer)" + entry_symbol(function, use).name;
}

tree next_function() {
  static size_t next;
  return next < functions_to_print.size() ? functions_to_print[next++] : NULL_TREE;
}

Text function_declarations() {
  return declarations_of_functions;
}

const Text &forwarding_functions() {
  return forwarders;
}

} // namespace gpuld
