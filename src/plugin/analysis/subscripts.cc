// A subscript must be linear in the loop counters, with coefficients that do not change in the loop. Two cannot meet if
// their difference is not a multiple of the coefficients' common divisor, if their ranges are apart, or if one
// iteration moves them further than the inner loops can bring them back.
#include "plugin/analysis/subscripts.h"

namespace gpuld {

SubscriptTest::SubscriptTest(Factors &all, tree tested, const Effects &effects, const std::vector<tree> &loops)
    : factors(all), body(effects), counter(all.read(counter_of(tested)).terms.begin()->first[0]) {
  if (tree index = Construct::loops[tested].index)
    own_step = factors.read(index).take(counter);
  add_loop(tested);
  for (tree loop : loops)
    add_loop(loop);
}

void SubscriptTest::add_loop(tree loop) {
  int own = factors.read(counter_of(loop)).terms.begin()->first[0];
  Polynomial count = factors.read(positive_count(loop)), variable = count - count.constant();
  counts[own] = {count, is_invariant(count)};
  if (!counts[own].exists || variable.terms.size() != 1 || variable.terms.begin()->first.size() != 1 ||
      variable.terms.begin()->second != 1)
    return;
  int factor = variable.terms.begin()->first[0];
  least[factor] = std::max(1 - count.constant(), least.count(factor) ? least[factor] : INT64_MIN);
}

bool SubscriptTest::is_invariant(const Polynomial &subscript) {
  for (const auto &term : subscript.terms)
    for (int factor : term.first)
      if (mentions(factors.trees[factor], factors.trees[counter]) || body.may_change(factors.trees[factor]))
        return false;
  return true;
}

// Writes each factor as its least value plus something that is not negative.
bool SubscriptTest::is_positive(const Polynomial &value) const {
  Polynomial shifted;
  for (const auto &term : value.terms) {
    Polynomial product = term.second;
    for (int factor : term.first) {
      if (!least.count(factor))
        return false;
      product = product * (Polynomial::factor(factor) + least.at(factor));
    }
    shifted = shifted + product;
  }
  return shifted.constant() > 0 &&
         std::all_of(shifted.terms.begin(), shifted.terms.end(), [](const auto &term) { return term.second > 0; });
}

// Adds `coefficient * counter` to a range. Fails if the sign of that is unknown.
bool SubscriptTest::widen(Bound &low, Bound &high, int factor, const Polynomial &coefficient) const {
  if (coefficient == 0)
    return true;
  bool up = is_positive(coefficient);
  if (!up && !is_positive(coefficient * -1))
    return false;
  Bound &moved = up ? high : low;
  moved.value = moved.value + coefficient * (counts.at(factor).value - 1);
  moved.exists &= counts.at(factor).exists;
  return true;
}

bool SubscriptTest::never_meet(const Polynomial &a, const Polynomial &b) {
  Polynomial left = a, right = b;
  std::vector<std::pair<int, Polynomial>> parts; // of a - b
  for (const auto &count : counts) {
    parts.emplace_back(count.first, left.take(count.first));
    parts.emplace_back(count.first, right.take(count.first) * -1);
  }
  if (!is_invariant(left) || !is_invariant(right) ||
      std::any_of(parts.begin(), parts.end(), [&](const auto &part) { return !is_invariant(part.second); }))
    return false;

  Polynomial difference = left - right;
  bool numbers = difference.is_constant();
  int64_t divisor = 0;
  for (const auto &part : parts) {
    numbers &= part.second.is_constant();
    divisor = gcd(divisor, part.second.constant());
  }
  if (numbers && (divisor ? difference.constant() % divisor : difference.constant()))
    return true;

  Bound low = {difference}, high = {difference};
  std::vector<Polynomial> steps;
  for (const auto &part : parts)
    if (part.first == counter)
      steps.push_back(part.second);
    else if (!widen(low, high, part.first, part.second))
      return false;
  if (steps[0] + steps[1] == 0 && low.exists && high.exists) {
    Polynomial multiple = steps[0];
    if (low.value == 0 && high.value == 0 && multiple.divide(own_step) && multiple.is_constant() && multiple.constant())
      return true;
    Polynomial step = is_positive(steps[0]) ? steps[0] : steps[1];
    if (is_positive(step) && is_positive(step - high.value) && is_positive(step + low.value))
      return true;
  }
  return widen(low, high, counter, steps[0]) && widen(low, high, counter, steps[1]) &&
         ((low.exists && is_positive(low.value)) || (high.exists && is_positive(high.value * -1)));
}

// Each subscript of the source stays within its bounds, so a term belongs to the largest stride that divides it.
bool SubscriptTest::has_own_dimension(const Polynomial &subscript, const std::vector<int64_t> &strides) {
  auto dimension_of = [&](int64_t coefficient) {
    return std::find_if(strides.rbegin(), strides.rend(), [&](int64_t stride) { return coefficient % stride == 0; });
  };
  Polynomial rest = subscript, step = rest.take(counter);
  if (strides.size() < 2 || step == 0 || !step.is_constant())
    return false;
  for (const auto &term : rest.terms) {
    Polynomial part;
    part.add(term.first, term.second);
    if (!is_invariant(part) && dimension_of(term.second) == dimension_of(step.constant()))
      return false;
  }
  return true;
}

int64_t SubscriptTest::distance(Polynomial a, Polynomial b) {
  Polynomial step = a.take(counter), other = b.take(counter), difference = a - b;
  bool regular = step == other && step.is_constant() && step.constant() && difference.is_constant() && is_invariant(a);
  return regular && difference.constant() % step.constant() == 0 ? difference.constant() / step.constant() : 0;
}

} // namespace gpuld
