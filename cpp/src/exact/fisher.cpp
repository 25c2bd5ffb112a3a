#include "exact/fisher.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/cancel.hpp"
#include "special/binomial.hpp"
#include "special/factorials.hpp"
#include "special/natural.hpp"

namespace imbstats {
namespace {

// Term i + 1 of the tail is term i times rise(i) / fall(i).
std::int64_t rise(const Outcome& x, std::int64_t i) { return (x.n1 - x.a - i) * (x.b - i); }
std::int64_t fall(const Outcome& x, std::int64_t i) { return (x.a + i + 1) * (x.n2 - x.b + i + 1); }
std::int64_t further_terms(const Outcome& x) { return std::min(x.n1 - x.a, x.b); }

// log(factor P(A = a | a + b))
double log_scaled_mass(const Outcome& outcome, double factor) {
  const auto [a, n1, b, n2] = outcome;
  if (n1 + n2 <= kMostFactorial)
    return std::log(small_binomial_coefficient(n1, a) * small_binomial_coefficient(n2, b) /
                    small_binomial_coefficient(n1 + n2, a + b) * factor);
  const double q = double(a + b) / (n1 + n2), complement = double(n1 - a + n2 - b) / (n1 + n2);
  return log_binomial(a, n1, q, complement) + log_binomial(b, n2, q, complement) -
         log_binomial_peak(a + b, n1 + n2) + std::log(factor);
}

// For outcomes past the mode, where the terms fall.
double log_falling_tail(const Outcome& outcome) {
  double term = 1, sum = 1;
  for (std::int64_t i = 0; term > 1e-17 * sum; ++i) {
    term *= double(rise(outcome, i)) / double(fall(outcome, i));
    sum += term;
  }
  return log_scaled_mass(outcome, sum);
}

void poll_sometimes(std::int64_t i) {
  if (i % 256 == 0) poll();
}

// Multiplies by top! / bottom!, if top is the larger.
void multiply_by_range(Natural& product, std::int64_t top, std::int64_t bottom) {
  for (std::int64_t k = top; k > bottom; --k) {
    product *= k;
    poll_sometimes(k);
  }
}

// x's tail, times a whole number that is symmetric in x and y and clears both denominators.
Natural scaled_tail(const Outcome& x, const Outcome& y, std::size_t precision) {
  Natural denominator(precision);
  // The mass is proportional to s! (N - s)! / (a! (n1 - a)! b! (n2 - b)!).
  const std::int64_t total = x.n1 + x.n2;
  multiply_by_range(denominator, x.a + x.b, y.a + y.b);
  multiply_by_range(denominator, total - x.a - x.b, total - y.a - y.b);
  multiply_by_range(denominator, y.a, x.a);
  multiply_by_range(denominator, y.n1 - y.a, x.n1 - x.a);
  multiply_by_range(denominator, y.b, x.b);
  multiply_by_range(denominator, y.n2 - y.b, x.n2 - x.b);
  for (std::int64_t i = 0; i < further_terms(y); ++i) {
    denominator *= fall(y, i);
    poll_sometimes(i);
  }
  // Horner's rule from the last term.
  Natural numerator = denominator;
  for (std::int64_t i = further_terms(x); i-- > 0;) {
    numerator *= rise(x, i);
    numerator.add(denominator *= fall(x, i));
    poll_sometimes(i);
  }
  return numerator;
}

bool clearly_below(const Natural& x, const Natural& y) {
  Natural raised = x;
  raised.add(x, 2);  // By 2^-128, far more than 10^8 truncations to four digits lose.
  return compare(raised, y) < 0;
}

bool tied_by_symmetry(const Outcome& x, const Outcome& y) {
  if (x.a == y.a && x.b == y.b) return true;
  if (x.n1 != x.n2) return false;
  const bool both_one_half = x.a - x.b == 1 && y.a - y.b == 1;
  return both_one_half || (x.a == y.n2 - y.b && x.b == y.n1 - y.a);
}

}  // namespace

double log_fisher_mass(const Outcome& outcome) { return log_scaled_mass(outcome, 1); }

double log_fisher_tail(const Outcome& outcome) {
  const auto [a, n1, b, n2] = outcome;
  if (a == 0 || b == n2) return 0;
  if (outcome.score() > 0) return log_falling_tail(outcome);
  return std::log1p(-std::exp(log_falling_tail(Outcome{a - 1, n1, b + 1, n2}.mirrored())));
}

int compare_fisher_tails(const Outcome& x, const Outcome& y) {
  if (tied_by_symmetry(x, y)) return 0;
  // Four digits take linear time, and settle all but true ties.
  const Natural near_x = scaled_tail(x, y, 4), near_y = scaled_tail(y, x, 4);
  if (clearly_below(near_x, near_y)) return -1;
  if (clearly_below(near_y, near_x)) return 1;
  return compare(scaled_tail(x, y, Natural::kExact), scaled_tail(y, x, Natural::kExact));
}

}  // namespace imbstats
