// Which rows are valid. Inline, because long batches spend much of their time here.
#pragma once

#include <cmath>

#include "batch/task.hpp"

namespace imbstats {

struct Verdict {
  enum { valid, missing, invalid } status;
  int argument = 0;              // The one at fault,
  const char* requirement = "";  // and what it must be.
};

// The argument's name in the user's terms.
inline const char* argument_name(const Task& task, int argument) {
  static constexpr const char* kCountNames[] = {"tp", "n_pos", "tn", "n_neg"};
  if (argument < kCounts) return kCountNames[argument];
  if (task.kind == Kind::likelihood) return argument == 4 ? "sensitivity" : "specificity";
  if (argument == 4 && task.kind == Kind::interval) return "confidence_level";
  if (argument == 4 && task.kind == Kind::critical) return "alpha";
  return "chance";
}

// Written so that a NaN fails some requirement.
inline Verdict first_fault(const Task& task, const Row& row) {
  const auto fault = [](int argument, const char* requirement) {
    return Verdict{Verdict::invalid, argument, requirement};
  };
  const int larger = row[1] >= row[3] ? 1 : 3;
  for (int i = 0; i < kCounts; ++i) {
    if (!(row[i] >= 0)) return fault(i, "must not be negative");
    if (row[i] >= 0x1p52) {
      if (std::isinf(row[i])) return fault(i, "must be finite");
    } else if (row[i] != double(static_cast<std::int64_t>(row[i]))) {
      return fault(i, "must be a whole number");
    }
  }
  if (row[1] == 0) return fault(1, "must be at least 1: a class is empty");
  if (row[3] == 0) return fault(3, "must be at least 1: a class is empty");
  if (row[0] > row[1]) return fault(0, "must not exceed n_pos");
  if (row[2] > row[3]) return fault(2, "must not exceed n_neg");
  if (row[1] + row[3] > 1e9)
    return fault(larger, "is too large: both classes together may have 10**9 examples");
  // These store a staircase, or search over scores that must stay exact as doubles.
  const bool by_default = task.ranking == Ranking::balanced_accuracy;
  if (row[1] + row[3] > 1e7 && (!by_default || task.kind == Kind::critical))
    return fault(larger,
                 "is too large: for planning, and for orderings other than 'balanced-accuracy', "
                 "both classes together may have 10**7 examples");

  for (int i = kCounts; i < kArguments; ++i) {
    if (row[i] > 0 && row[i] < 1) continue;
    if (task.kind != Kind::likelihood) return fault(i, "must lie strictly between 0 and 1");
    if (row[i] != 0 && row[i] != 1) return fault(i, "must lie between 0 and 1");
  }
  const int chance = task.kind == Kind::test ? 4 : 5;
  if (!by_default && task.kind != Kind::likelihood && row[chance] != 0.5)
    return fault(chance, "must be 0.5 for orderings other than 'balanced-accuracy'");
  return {Verdict::valid};
}

// A row with a NaN is missing, whatever else it holds.
inline Verdict check(const Task& task, const Row& row) {
  const Verdict verdict = first_fault(task, row);
  if (verdict.status == Verdict::invalid)
    for (const double value : row)
      if (std::isnan(value)) return {Verdict::missing};
  return verdict;
}

}  // namespace imbstats
