#include "exact/bound.hpp"

#include "exact/crossing.hpp"
#include "exact/maximum.hpp"
#include "exact/test.hpp"

namespace imbstats {
namespace {

double invert_test(const Outcome& outcome, double alpha) {
  const Region region = region_of(outcome, Ranking::balanced_accuracy);
  if (region.first_a(region.n2) == 0) return 0;
  const double observed = balanced_accuracy(outcome), z = rough_z(std::log(alpha));
  // Wilson's bound, with equal recalls in both classes, is the starting point.
  const double n = 4 / (1.0 / outcome.n1 + 1.0 / outcome.n2), shrink = 1 / (n + z * z);
  const double standard_error = shrink * std::sqrt(n * observed * (1 - observed) + z * z / 4 + 0.1);
  const double start = (n * observed + z * z / 2) * shrink - z * standard_error;
  const double tolerance = std::max(2e-9 * standard_error, 1e-15);
  return last_significant(
      {0, 1, start, standard_error, tolerance, false}, alpha,
      [&](double chance) { return maximize(region, NullLine::at(chance)).log_value; });
}

// Moves a bound that is within rounding of `chance` to the side that the p-value dictates.
double agree_with_test(double bound, const Table& table, double alpha, double chance,
                       Alternative alternative) {
  if (std::abs(bound - chance) > 1e-7) return bound;
  const double log_p =
      exact_test(table, chance, alternative, Ranking::balanced_accuracy).log_pvalue;
  const bool lower = alternative == Alternative::greater;
  const bool rejected = std::exp(log_p) <= alpha,
             excluded = lower ? bound > chance : bound < chance;
  if (rejected == excluded) return bound;
  return rejected ? std::nextafter(chance, lower ? 1.0 : 0.0) : chance;
}

}  // namespace

double lower_confidence_bound(const Table& table, double alpha, double chance) {
  const double bound = invert_test(outcome_of(table), alpha);
  return agree_with_test(bound, table, alpha, chance, Alternative::greater);
}

double upper_confidence_bound(const Table& table, double alpha, double chance) {
  const double bound = 1 - invert_test(outcome_of(table).mirrored(), alpha);
  return agree_with_test(bound, table, alpha, chance, Alternative::less);
}

}  // namespace imbstats
