// GCC copies a variable when it outlines a region, and attributes go along.
#include "plugin/model/shapes.h"

#include "plugin/model/unit.h"

namespace gpuld {

std::vector<KernelShape> kernel_shapes;
std::vector<LoopShape> loop_shapes;

static std::map<tree, Marker> markers;
static std::map<tree, tree_code> atomic_operators;
static const char HOME[] = "gpuld home";

Mode LoopShape::mode_inside(Mode outside) const {
  return std::max(outside, levels & LEVEL_VECTOR ? MODE_THREAD : levels & LEVEL_WORKER ? MODE_WORKER : MODE_GANG);
}

tree mark(Marker marker, tree result, const std::vector<tree> &arguments) {
  std::string name = "gpuld.marker." + std::to_string(marker) + "." + std::to_string(arguments.size()) + "." +
                     std::to_string(TYPE_UID(result));
  tree call = runtime_call(input_location, name.c_str(), result, arguments);
  markers[get_callee_fndecl(call)] = marker;
  return call;
}

Marker marker_of(const gimple *statement) {
  auto found = markers.find(statement && is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE);
  return found == markers.end() ? MARK_NONE : found->second;
}

void set_home(tree variable, Mode home) {
  DECL_ATTRIBUTES(variable) =
      tree_cons(get_identifier(HOME), build_tree_list(NULL_TREE, number(home)), DECL_ATTRIBUTES(variable));
}

bool find_home(tree variable, Mode *home) {
  tree attribute = DECL_P(variable) ? lookup_attribute(HOME, DECL_ATTRIBUTES(variable)) : NULL_TREE;
  if (attribute)
    *home = static_cast<Mode>(tree_to_uhwi(TREE_VALUE(TREE_VALUE(attribute))));
  return attribute;
}

tree atomic_function(tree_code code, tree type) {
  bool is_real = SCALAR_FLOAT_TYPE_P(type);
  const char *name = code == MIN_EXPR               ? "min"
                     : code == MAX_EXPR             ? "max"
                     : code == PLUS_EXPR && is_real ? "add"
                                                    : nullptr;
  unsigned bits = TYPE_PRECISION(type);
  if (!name || !(is_real || TREE_CODE(type) == INTEGER_TYPE) || (bits != 32 && bits != 64))
    return NULL_TREE;
  std::string suffix = (is_real ? "_f" : TYPE_UNSIGNED(type) ? "_u" : "_s") + std::to_string(bits);
  type = TYPE_MAIN_VARIANT(type);
  tree function = runtime_function("gpuld_atomic_" + (name + suffix),
                                   build_function_type_list(type, ptr_type_node, type, NULL_TREE));
  atomic_operators[function] = code;
  return function;
}

tree_code atomic_operator(tree function) {
  auto found = atomic_operators.find(function);
  return found == atomic_operators.end() ? ERROR_MARK : found->second;
}

} // namespace gpuld
