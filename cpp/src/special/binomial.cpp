#include "special/binomial.hpp"

#include <array>

namespace imbstats {
namespace {

constexpr std::int64_t kSeriesFrom = 20, kTabulated = 1024;

// log n! - n log n + n
double stirling_remainder(std::int64_t count) {
  const double n = count;
  if (count < kSeriesFrom) {
    double scaled_factorial = 1;
    for (int k = 1; k <= count; ++k) scaled_factorial *= k / n;
    return std::log(scaled_factorial) + n;
  }
  const double x = 1 / n, x2 = x * x;
  return 0.5 * std::log(6.283185307179586 * n) +
         x * (1. / 12 - x2 * (1. / 360 - x2 * (1. / 1260 - x2 * (1. / 1680 - x2 / 1188))));
}

}  // namespace

double log_binomial_peak(std::int64_t k, std::int64_t n) {
  static const auto table = [] {
    std::array<double, kTabulated> values;
    for (std::int64_t i = 0; i < kTabulated; ++i) values[i] = stirling_remainder(i);
    return values;
  }();
  const auto remainder = [](std::int64_t i) {
    return i < kTabulated ? table[i] : stirling_remainder(i);
  };
  return remainder(n) - remainder(k) - remainder(n - k);
}

}  // namespace imbstats
