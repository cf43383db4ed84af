// Whether two subscripts can be equal in different iterations of a loop.
#ifndef GPULD_PLUGIN_ANALYSIS_SUBSCRIPTS_H
#define GPULD_PLUGIN_ANALYSIS_SUBSCRIPTS_H

#include "plugin/analysis/polynomial.h"
#include "plugin/model/construct.h"

namespace gpuld {

// Compares the subscripts of two accesses in the body of one loop.
class SubscriptTest {
public:
  // `loops` are the inner loops around either access.
  SubscriptTest(Factors &all, tree tested, const Effects &effects, const std::vector<tree> &loops);

  bool never_meet(const Polynomial &a, const Polynomial &b);
  // For one linear subscript into a Fortran array with these constant strides, which both accesses share.
  bool has_own_dimension(const Polynomial &subscript, const std::vector<int64_t> &strides);
  bool is_invariant(const Polynomial &subscript);
  // How many iterations apart the two are equal, if that is a constant; else 0.
  int64_t distance(Polynomial a, Polynomial b);

private:
  struct Bound {
    Polynomial value;
    bool exists = true;
  };

  Factors &factors;
  const Effects &body;
  int counter;
  Polynomial own_step;          // of the index, which is never 0
  std::map<int, Bound> counts;  // by the factor of each counter
  std::map<int, int64_t> least; // what is known of other factors, since the loops run

  void add_loop(tree loop);
  bool is_positive(const Polynomial &value) const;
  bool widen(Bound &low, Bound &high, int factor, const Polynomial &coefficient) const;
};

} // namespace gpuld

#endif
