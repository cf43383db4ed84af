// Each subscript that is not constant is widened before it meets its stride, and so stays one term of the sum. What is
// left, a constant, must then be that of the other subscripts within their bounds.
#include "plugin/analysis/fixed_shapes.h"

namespace gpuld {

namespace {

struct Dimension {
  int64_t stride;
  tree low;
};

} // namespace

// gfortran describes a flat array to the debugger as nested arrays, the first dimension outermost.
static std::vector<Dimension> dimensions_in(tree array) {
  tree name = array && lang_GNU_Fortran() ? TYPE_NAME(array) : NULL_TREE;
  std::vector<Dimension> dimensions;
  int64_t stride = 1;
  for (tree shape = name && TREE_CODE(name) == TYPE_DECL ? DECL_ORIGINAL_TYPE(name) : NULL_TREE;
       shape && TREE_CODE(shape) == ARRAY_TYPE && !TYPE_STRING_FLAG(shape) && stride > 0; shape = TREE_TYPE(shape)) {
    tree low = TYPE_MIN_VALUE(TYPE_DOMAIN(shape)), high = TYPE_MAX_VALUE(TYPE_DOMAIN(shape));
    dimensions.push_back({stride, low});
    stride *= tree_fits_shwi_p(low) && tree_fits_shwi_p(high) ? tree_to_shwi(high) - tree_to_shwi(low) + 1 : 0;
  }
  return dimensions;
}

std::vector<int64_t> constant_strides(tree array) {
  std::vector<int64_t> strides;
  for (const Dimension &dimension : dimensions_in(array))
    strides.push_back(dimension.stride);
  return strides;
}

// Fails on any other term, and on two with one stride.
static bool gather(tree sum, int64_t stride, std::map<int64_t, tree> &widened, int64_t &constant) {
  switch (TREE_CODE(sum)) {
  case INTEGER_CST:
    constant += stride * int_cst_value(sum);
    return true;
  case PLUS_EXPR:
    return gather(TREE_OPERAND(sum, 0), stride, widened, constant) &&
           gather(TREE_OPERAND(sum, 1), stride, widened, constant);
  case MULT_EXPR:
    return tree_fits_shwi_p(TREE_OPERAND(sum, 1)) &&
           gather(TREE_OPERAND(sum, 0), stride * tree_to_shwi(TREE_OPERAND(sum, 1)), widened, constant);
  case NOP_EXPR:
    return TYPE_PRECISION(TREE_TYPE(TREE_OPERAND(sum, 0))) < TYPE_PRECISION(TREE_TYPE(sum)) &&
           widened.emplace(stride, sum).second;
  default:
    return false;
  }
}

std::vector<Polynomial> source_subscripts(Factors &factors, tree element) {
  std::vector<Dimension> dimensions = dimensions_in(TREE_TYPE(TREE_OPERAND(element, 0)));
  std::map<int64_t, tree> widened;
  int64_t rest = 0;
  if (dimensions.size() < 2 || !gather(TREE_OPERAND(element, 1), 1, widened, rest))
    return {};
  for (const Dimension &dimension : dimensions) {
    // The stride of a dimension with one element is also the next one's.
    if (!tree_fits_shwi_p(dimension.low) ||
        (&dimension != dimensions.data() && dimension.stride == (&dimension)[-1].stride))
      return {};
    rest += widened.count(dimension.stride) ? dimension.stride * tree_to_shwi(dimension.low) : 0;
  }
  std::vector<Polynomial> subscripts;
  for (auto at = dimensions.rbegin(); at != dimensions.rend(); ++at) {
    int64_t position = rest / at->stride;
    auto term = widened.find(at->stride);
    if (rest < 0 || (position && term != widened.end()))
      return {};
    rest %= at->stride;
    subscripts.push_back(term != widened.end() ? factors.read(term->second) : position + tree_to_shwi(at->low));
    if (term != widened.end())
      widened.erase(term);
  }
  return widened.empty() ? subscripts : std::vector<Polynomial>();
}

} // namespace gpuld
