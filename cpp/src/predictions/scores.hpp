// From a balanced accuracy back to counts that produce it.
#pragma once

#include <cstdint>
#include <optional>

namespace imbstats {

struct CorrectCounts {
  std::int64_t tp, tn;
};

// Counts with the least balanced accuracy in [low, high], if the design has one there.
std::optional<CorrectCounts> least_attainable(double low, double high, std::int64_t n_pos,
                                              std::int64_t n_neg);

}  // namespace imbstats
