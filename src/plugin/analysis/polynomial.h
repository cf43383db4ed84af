// Integer expressions as sums of products.
#ifndef GPULD_PLUGIN_ANALYSIS_POLYNOMIAL_H
#define GPULD_PLUGIN_ANALYSIS_POLYNOMIAL_H

#include "plugin/gcc/trees.h"

namespace gpuld {

// A factor is an expression that is not a sum or a product, known by its place in a `Factors`.
using Term = std::vector<int>; // sorted

class Polynomial {
public:
  std::map<Term, int64_t> terms; // no coefficient is 0

  Polynomial(int64_t constant = 0) { add({}, constant); } // NOLINT(google-explicit-constructor)
  static Polynomial factor(int number);

  void add(const Term &term, int64_t coefficient);
  Polynomial operator+(const Polynomial &other) const;
  Polynomial operator-(const Polynomial &other) const { return *this + other * -1; }
  Polynomial operator*(const Polynomial &other) const;
  bool operator==(const Polynomial &other) const { return terms == other.terms; }

  bool is_constant() const { return terms.empty() || (terms.size() == 1 && terms.begin()->first.empty()); }
  int64_t constant() const { return terms.count({}) ? terms.at({}) : 0; }
  // Removes the terms that have this factor, and returns them divided by it.
  Polynomial take(int factor);
  // Fails, and changes nothing, unless the divisor is one term that divides each of these.
  bool divide(const Polynomial &divisor);
};

class Factors {
public:
  std::vector<tree> trees;
  std::map<tree, tree> definitions; // variables to read as these expressions

  Polynomial read(tree expression, unsigned depth = 0);

private:
  Polynomial opaque(tree expression);
};

} // namespace gpuld

#endif
