// The host's vector types, which libraries such as Eigen use. A vector is a blob, and one thread computes all of its
// elements. The prelude has the x86 instructions that GCC's headers do not spell in C.
#include "plugin/print/printer.h"

namespace gpuld {

static unsigned width_of(tree vector_type) {
  return TYPE_VECTOR_SUBPARTS(vector_type).to_constant();
}

static Text lanes_text(tree type) {
  return text("lanes<", type_text(TREE_TYPE(type)), ", ", width_of(type), ">");
}

// A scalar stands for every element.
static tree element_of(tree operand, unsigned index) {
  if (!operand || !VECTOR_TYPE_P(TREE_TYPE(operand)))
    return operand;
  if (TREE_CODE(operand) == VECTOR_CST)
    return VECTOR_CST_ELT(operand, index);
  tree type = TREE_TYPE(TREE_TYPE(operand));
  return build3(BIT_FIELD_REF, type, operand, TYPE_SIZE(type), bitsize_int(index * tree_to_uhwi(TYPE_SIZE(type))));
}

template <typename Element> static Text vector_text(tree type, Element element) {
  std::vector<Text> elements;
  for (unsigned index = 0; index < width_of(type); index++)
    elements.push_back(text("(", type_text(TREE_TYPE(type)), ")(", element(index), ")"));
  return text("bits<", type_text(type), ">(", lanes_text(type), "{{", listed(elements), "}})");
}

Text Printer::vector_value(tree operand) {
  std::vector<tree> elements;
  for (unsigned index = 0; TREE_CODE(operand) == CONSTRUCTOR && index < CONSTRUCTOR_NELTS(operand); index++) {
    tree part = CONSTRUCTOR_ELT(operand, index)->value;
    for (unsigned lane = 0; lane < (VECTOR_TYPE_P(TREE_TYPE(part)) ? width_of(TREE_TYPE(part)) : 1); lane++)
      elements.push_back(element_of(part, lane));
  }
  return vector_text(TREE_TYPE(operand), [&](unsigned index) {
    return TREE_CODE(operand) == VECTOR_CST ? value(element_of(operand, index))
           : index < elements.size()        ? value(elements[index])
                                            : "0";
  });
}

Text Printer::lanes_of(tree operand) {
  return VECTOR_TYPE_P(TREE_TYPE(operand)) ? text("bits<", lanes_text(TREE_TYPE(operand)), ">(", value(operand), ")")
                                           : value(operand);
}

Text Printer::vector_operation(gassign *assignment) {
  tree_code kind = gimple_assign_rhs_code(assignment);
  tree type = TREE_TYPE(gimple_assign_lhs(assignment)), scalar = TREE_TYPE(type);
  tree first = gimple_assign_rhs1(assignment), second = gimple_assign_rhs2(assignment),
       third = gimple_assign_rhs3(assignment);
  if (!check_type(scalar))
    return "";
  if (TYPE_PRECISION(scalar) < BITS_PER_UNIT)
    refuse("device code cannot use the masks of AVX-512", "compile this file with -mno-avx512f");
  if (kind == VEC_PERM_EXPR)
    return text("bits<", type_text(type), ">(permuted(", lanes_of(first), ", ", lanes_of(second), ", ", lanes_of(third),
                "))");
  return vector_text(type, [&](unsigned index) {
    tree a = element_of(first, index), b = element_of(second, index);
    if (TREE_CODE_CLASS(kind) == tcc_comparison)
      return "-(i32)" + comparison(kind, a, b);
    if (kind == VEC_COND_EXPR)
      return text(value(a), " ? ", value(b), " : ", value(element_of(third, index)));
    if (kind == BIT_INSERT_EXPR)
      return value(tree_to_uhwi(third) == index * tree_to_uhwi(TYPE_SIZE(scalar)) ? second : a);
    return operation(kind, scalar, a, b, NULL_TREE);
  });
}

// `__builtin_ia32_minpd256` is the prelude's `x86::min` on every element, and `minsd` is the same on the first.
Text Printer::host_instruction(gcall *call) {
  static const std::set<Text> on_reals = {
      "add",    "sub",    "mul",    "div",    "min",    "max",    "sqrt",     "rsqrt",   "rcp",
      "and",    "andn",   "or",     "xor",    "cmpeq",  "cmplt",  "cmple",    "cmpgt",   "cmpge",
      "cmpneq", "cmpnlt", "cmpnle", "cmpngt", "cmpnge", "cmpord", "cmpunord", "cmp",     "shuf",
      "unpckl", "unpckh", "movhl",  "movlh",  "mov",    "movmsk", "loadl",    "loadh",   "storel",
      "storeh", "hadd",   "addsub", "blend",  "blendv", "round",  "vfmadd",   "vpermil", "cvtdq2"};
  static const std::set<Text> others = {"pshufd",    "pslldi",    "psrldi",    "psradi",     "psllqi",     "psrlqi",
                                        "pandn",     "cvttps2dq", "cvttpd2dq", "cvtps2dq",   "cvtps2pd",   "cvtpd2ps",
                                        "vec_ext",   "punpckldq", "punpckhdq", "punpcklqdq", "punpckhqdq", "pmuludq",
                                        "vextractf", "vinsertf",  "vperm2f",   "vbroadcast", "resized",    "cvtpd2dq",
                                        "pminsd",    "pmaxsd",    "pabsd"};
  tree callee = gimple_call_fndecl(call), result = gimple_call_return_type(call);
  Text name = IDENTIFIER_POINTER(DECL_NAME(callee));
  name.erase(0, strlen("__builtin_ia32_"));
  for (const char *end : {"128_", "_v", "256", "128"})
    name = name.substr(0, name.find(end));
  Text suffix = name.substr(std::max<size_t>(name.size(), 2) - 2), stem = name.substr(0, name.size() - suffix.size());
  bool is_real = (suffix == "ps" || suffix == "pd" || suffix == "ss" || suffix == "sd");
  name = name == "ps_ps" || name == "pd_pd" || name == "ps" || name == "pd" ? "resized"
         : is_real && (on_reals.count(stem) || stem == "vbroadcast")        ? stem
                                                                            : name;
  if ((!on_reals.count(name) && !others.count(name)) || (VECTOR_TYPE_P(result) && int_size_in_bytes(result) > 32)) {
    refuse(display_name(callee) + " is an instruction of the host",
           "keep it out of device code; for Eigen, define EIGEN_DONT_VECTORIZE");
    return "";
  }
  std::vector<Text> arguments;
  for (unsigned index = 0; index < gimple_call_num_args(call); index++)
    arguments.push_back(lanes_of(gimple_call_arg(call, index)));
  Text type = VECTOR_TYPE_P(result) ? lanes_text(result) : type_text(result);
  Text all = text("x86::", name, "_<", type, ">(", listed(arguments), ")");
  if (name == stem && suffix[0] == 's' && name != "vbroadcast")
    all = text("x86::with_first(", arguments[0], ", ", all, ")");
  return with_result(call, VECTOR_TYPE_P(result) ? text("bits<", type_text(result), ">(", all, ")") : all,
                     type_text(result));
}

} // namespace gpuld
