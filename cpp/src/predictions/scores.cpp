#include "predictions/scores.hpp"

#include <algorithm>
#include <cmath>

namespace imbstats {
namespace {

using std::int64_t;

int64_t residue(int64_t value, int64_t modulus) {
  const int64_t remainder = value % modulus;
  return remainder < 0 ? remainder + modulus : remainder;
}

// For value >= 0.
int64_t divide_up(int64_t value, int64_t divisor) { return (value + divisor - 1) / divisor; }

// The i below `count` that minimises (start + i step) mod modulus. Only the first value and those
// just after a wrap can be least, and the latter form such a sequence modulo `step`: as in
// Euclid's algorithm, the modulus at least halves.
int64_t least_residue_at(int64_t count, int64_t modulus, int64_t step, int64_t start) {
  const int64_t end = start + step * (count - 1);
  if (end < modulus) return 0;
  if (2 * step > modulus)
    return count - 1 - least_residue_at(count, modulus, modulus - step, end % modulus);
  const int64_t wraps = 1 + least_residue_at(end / modulus, step, residue(-modulus, step),
                                             residue(start - modulus, step));
  const int64_t index = divide_up(wraps * modulus - start, step);
  return step * index < wraps * modulus ? index : 0;
}

}  // namespace

std::optional<CorrectCounts> least_attainable(double low, double high, int64_t n_pos,
                                              int64_t n_neg) {
  if (!(low <= 1 && high >= 0)) return std::nullopt;
  // A balanced accuracy is (tp n_neg + tn n_pos) / perfect.
  const int64_t perfect = 2 * n_pos * n_neg;
  const auto scaled = [&](double score) { return std::clamp(score, 0.0, 1.0) * double(perfect); };
  const int64_t target = std::min(int64_t(std::ceil(scaled(low))), perfect);
  const int64_t limit = high >= 1 ? perfect : int64_t(scaled(high));

  std::optional<CorrectCounts> best;
  int64_t best_value = limit + 1;
  const auto consider = [&](int64_t tp) {
    const int64_t tn = divide_up(std::max<int64_t>(target - tp * n_neg, 0), n_pos);
    if (const int64_t value = tp * n_neg + tn * n_pos; value < best_value) {
      best = CorrectCounts{tp, tn};
      best_value = value;
    }
  };
  // From `first` to `last`, the least sufficient tn overshoots by (tp n_neg - target) mod n_pos.
  const int64_t first = divide_up(std::max<int64_t>(target - n_pos * n_neg, 0), n_neg);
  const int64_t last = std::min(n_pos, target / n_neg);
  consider(first + least_residue_at(last - first + 1, n_pos, n_neg % n_pos,
                                    residue(first * n_neg - target, n_pos)));
  if (last < n_pos) consider(last + 1);
  return best;
}

}  // namespace imbstats
