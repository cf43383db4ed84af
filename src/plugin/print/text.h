// The words of printed text: types, numbers and strings, as devlib/prelude/types.h has them.
#ifndef GPULD_PLUGIN_PRINT_TEXT_H
#define GPULD_PLUGIN_PRINT_TEXT_H

#include "plugin/gcc/gcc.h"

namespace gpuld {

using Text = std::string;

inline Text spelled(const Text &part) {
  return part;
}
template <typename Number, typename = std::enable_if_t<std::is_integral<Number>::value>> Text spelled(Number part) {
  return std::to_string(part);
}
template <typename... Parts> Text text(const Parts &...parts) {
  Text all;
  (void)std::initializer_list<int>{(all += spelled(parts), 0)...};
  return all;
}

Text listed(const std::vector<Text> &items);
Text quoted(const Text &bytes);
// A name that C allows, which starts as the declaration's does.
Text identifier_of(tree declaration, const char *kind, size_t number);

// Whether a device can compute with the type. It can copy any.
bool is_computable(tree type);
Text type_text(tree type);
Text blob_text(uint64_t size, uint64_t alignment);
// The definitions of the names that those two have returned.
Text type_definitions();

Text constant_text(tree constant);
// For an argument or a result whose two sides disagree.
Text converted(const Text &value, const Text &from, const Text &to);

} // namespace gpuld

#endif
