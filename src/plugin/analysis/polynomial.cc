// Arithmetic is taken not to overflow, as a subscript that wraps around would be out of bounds on the way.
#include "plugin/analysis/polynomial.h"

namespace gpuld {

// Against definitions that refer to themselves, and products that explode.
constexpr unsigned DEEPEST_EXPRESSION = 64;
constexpr size_t MOST_TERMS = 256;

Polynomial Polynomial::factor(int number) {
  Polynomial result;
  result.add({number}, 1);
  return result;
}

void Polynomial::add(const Term &term, int64_t coefficient) {
  int64_t &sum = terms[term];
  sum = static_cast<int64_t>(static_cast<uint64_t>(sum) + coefficient);
  if (!sum)
    terms.erase(term);
}

Polynomial Polynomial::operator+(const Polynomial &other) const {
  Polynomial sum = *this;
  for (const auto &term : other.terms)
    sum.add(term.first, term.second);
  return sum;
}

Polynomial Polynomial::operator*(const Polynomial &other) const {
  Polynomial product;
  for (const auto &left : terms)
    for (const auto &right : other.terms) {
      Term term;
      std::merge(left.first.begin(), left.first.end(), right.first.begin(), right.first.end(),
                 std::back_inserter(term));
      product.add(term, static_cast<int64_t>(static_cast<uint64_t>(left.second) * right.second));
    }
  return product;
}

Polynomial Polynomial::take(int factor) {
  Polynomial taken, left;
  for (const auto &entry : terms) {
    Term term = entry.first;
    auto at = std::find(term.begin(), term.end(), factor);
    bool has = at != term.end();
    if (has)
      term.erase(at);
    (has ? taken : left).add(term, entry.second);
  }
  *this = left;
  return taken;
}

bool Polynomial::divide(const Polynomial &divisor) {
  if (divisor.terms.size() != 1 || divisor.terms.begin()->second <= 0)
    return false;
  const Term &factors = divisor.terms.begin()->first;
  int64_t number = divisor.terms.begin()->second;
  Polynomial quotient;
  for (const auto &entry : terms) {
    Term term;
    std::set_difference(entry.first.begin(), entry.first.end(), factors.begin(), factors.end(),
                        std::back_inserter(term));
    if (entry.second % number || term.size() + factors.size() != entry.first.size())
      return false;
    quotient.add(term, entry.second / number);
  }
  *this = quotient;
  return true;
}

Polynomial Factors::opaque(tree expression) {
  auto known = std::find_if(trees.begin(), trees.end(), [&](tree other) { return same(other, expression); });
  if (known == trees.end())
    known = trees.insert(known, expression);
  return Polynomial::factor(static_cast<int>(known - trees.begin()));
}

static bool is_narrow(tree type) {
  return TYPE_PRECISION(type) < TYPE_PRECISION(integer_type_node);
}

Polynomial Factors::read(tree expression, unsigned depth) {
  tree type = TREE_TYPE(expression), scalar = scalar_of(expression);
  if (TREE_CODE(expression) == INTEGER_CST && TYPE_PRECISION(type) <= HOST_BITS_PER_WIDE_INT)
    return is_narrow(type) ? tree_to_shwi(expression) : int_cst_value(expression);
  if (depth > DEEPEST_EXPRESSION || !INTEGRAL_TYPE_P(type))
    return opaque(expression);
  if (scalar && definitions.count(scalar))
    return read(definitions[scalar], depth + DEEPEST_EXPRESSION / 8);
  if (is_narrow(type))
    return opaque(expression);
  auto operand = [&](int index) { return read(TREE_OPERAND(expression, index), depth + 1); };
  switch (TREE_CODE(expression)) {
  CASE_CONVERT:
  case NON_LVALUE_EXPR:
  case PAREN_EXPR:
  case SAVE_EXPR:
    return INTEGRAL_TYPE_P(TREE_TYPE(TREE_OPERAND(expression, 0))) ? operand(0) : opaque(expression);
  case PLUS_EXPR:
    return operand(0) + operand(1);
  case MINUS_EXPR:
    return operand(0) - operand(1);
  case NEGATE_EXPR:
    return operand(0) * -1;
  case BIT_NOT_EXPR:
    return operand(0) * -1 - 1;
  case MULT_EXPR: {
    Polynomial left = operand(0), right = operand(1);
    return left.terms.size() * right.terms.size() <= MOST_TERMS ? left * right : opaque(expression);
  }
  case LSHIFT_EXPR: {
    Polynomial bits = operand(1);
    bool small = bits.is_constant() && bits.constant() >= 0 && bits.constant() < 16;
    return small ? operand(0) * (int64_t{1} << bits.constant()) : opaque(expression);
  }
  default:
    return opaque(expression);
  }
}

} // namespace gpuld
