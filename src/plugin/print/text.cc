#include "plugin/print/text.h"

namespace gpuld {

constexpr size_t LONGEST_STEM = 24;

// Types have names of one word, since macros take them as arguments.
static std::set<std::pair<uint64_t, uint64_t>> blobs;

Text listed(const std::vector<Text> &items) {
  Text all;
  for (const Text &item : items)
    all += (all.empty() ? "" : ", ") + item;
  return all;
}

Text quoted(const Text &bytes) {
  Text all = "\"";
  for (unsigned char byte : bytes) {
    char escape[sizeof "\\377"];
    snprintf(escape, sizeof escape, ISPRINT(byte) && !strchr("\"\\?", byte) ? "%c" : "\\%03o", byte);
    all += escape;
  }
  return all + "\"";
}

Text identifier_of(tree declaration, const char *kind, size_t number) {
  Text name;
  for (const char *letter = DECL_P(declaration) && DECL_NAME(declaration) ? IDENTIFIER_POINTER(DECL_NAME(declaration))
                                                                          : "";
       *letter && name.size() < LONGEST_STEM; letter++)
    if (ISALPHA(*letter) || (!name.empty() && ISIDNUM(*letter)))
      name += *letter;
  return text(name, name.empty() ? "" : "_", kind, number);
}

bool is_computable(tree type) {
  if (TREE_CODE(type) == COMPLEX_TYPE)
    return is_computable(TREE_TYPE(type));
  if (SCALAR_FLOAT_TYPE_P(type))
    return TYPE_MODE(type) == TYPE_MODE(float_type_node) || TYPE_MODE(type) == TYPE_MODE(double_type_node);
  return (INTEGRAL_TYPE_P(type) && int_size_in_bytes(type) <= 16) || POINTER_TYPE_P(type) ||
         TREE_CODE(type) == OFFSET_TYPE || TREE_CODE(type) == NULLPTR_TYPE;
}

Text blob_text(uint64_t size, uint64_t alignment) {
  size = std::max<uint64_t>(size, 1);
  alignment = std::min<uint64_t>(alignment, least_bit_hwi(size));
  blobs.emplace(size, alignment);
  return text("bytes", size, "_", alignment);
}

Text type_text(tree type) {
  if (VOID_TYPE_P(type))
    return "void";
  HOST_WIDE_INT size = std::max<HOST_WIDE_INT>(int_size_in_bytes(type), 0);
  if (!is_computable(type))
    return blob_text(size, TYPE_ALIGN_UNIT(type));
  if (TREE_CODE(type) == COMPLEX_TYPE)
    return "pair_" + type_text(TREE_TYPE(type));
  if (POINTER_TYPE_P(type) || TREE_CODE(type) == NULLPTR_TYPE)
    return "pointer";
  return text(SCALAR_FLOAT_TYPE_P(type) ? "f" : TYPE_UNSIGNED(type) ? "u" : "i", size * BITS_PER_UNIT);
}

Text type_definitions() {
  Text all;
  for (const auto &blob : blobs)
    all += text("typedef blob<", blob.first, ", ", blob.second, "> ", blob_text(blob.first, blob.second), ";\n");
  return all;
}

static Text real_text(tree constant) {
  bool is_double = TYPE_MODE(TREE_TYPE(constant)) == TYPE_MODE(double_type_node);
  char digits[64];
  if (!real_isfinite(TREE_REAL_CST_PTR(constant))) {
    tree word = fold_unary(VIEW_CONVERT_EXPR, is_double ? uint64_type_node : uint32_type_node, constant);
    return text("bits<", type_text(TREE_TYPE(constant)), ">(", constant_text(word), ")");
  }
  real_to_hexadecimal(digits, TREE_REAL_CST_PTR(constant), sizeof digits, 0, 1);
  return text("(", digits, is_double ? ")" : "F)");
}

Text constant_text(tree constant) {
  Text type = type_text(TREE_TYPE(constant));
  if (TREE_CODE(constant) == COMPLEX_CST)
    return text("(", type, "{", constant_text(TREE_REALPART(constant)), ", ", constant_text(TREE_IMAGPART(constant)),
                "})");
  if (TREE_CODE(constant) == REAL_CST)
    return real_text(constant);
  widest_int value = wi::to_widest(constant);
  if (!wi::fits_shwi_p(value) && TYPE_PRECISION(TREE_TYPE(constant)) > HOST_BITS_PER_WIDE_INT)
    return text("(", type, ")((u128)", static_cast<uint64_t>(value.elt(1)), "UL << 64 | ", value.ulow(), "UL)");
  if (value.slow() == HOST_WIDE_INT_MIN)
    return text("(", type, ")", value.ulow(), "UL");
  return type == "i32" && value >= 0 ? text(value.slow()) : text("(", type, ")", value.slow());
}

Text converted(const Text &value, const Text &from, const Text &to) {
  auto is_integer = [](const Text &type) { return type[0] == 'i' || type[0] == 'u'; };
  if (from == to)
    return value;
  if ((is_integer(from) && is_integer(to)) || (from[0] == 'f' && to[0] == 'f'))
    return text("(", to, ")", value);
  if ((is_integer(from) && to == "pointer") || (from == "pointer" && is_integer(to)))
    return text("(", to, ")(u64)", value);
  return text("bits<", to, ">(", value, ")");
}

} // namespace gpuld
