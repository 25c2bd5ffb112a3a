// What the C and C++ interfaces share.
#pragma once

#include "batch/batch.hpp"

namespace imbstats {

constexpr int kPlain = 0, kLogarithm = 1;  // Positions among a task's values.

inline Task test_task(const TestOptions& options) {
  return {Kind::test, options.alternative, static_cast<Ranking>(options.ordering)};
}

// For consecutive rows of (tp, n_pos, tn, n_neg). `parameter` must outlive the columns.
inline Columns columns_of_rows(const std::int64_t* counts, const double& parameter) {
  const auto column = [&](int i) { return Column{counts + i, sizeof(Table), true}; };
  return {column(0),
          column(1),
          column(2),
          column(3),
          Column{&parameter, 0, false},
          Column{&kUnusedParameter, 0, false}};
}

}  // namespace imbstats
