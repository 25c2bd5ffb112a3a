#include "batch/task.hpp"

#include <cmath>

#include "exact/bound.hpp"
#include "exact/critical.hpp"
#include "exact/fisher.hpp"
#include "exact/likelihood.hpp"
#include "exact/maximum.hpp"
#include "exact/test.hpp"

namespace imbstats {
namespace {

constexpr double kMostExamples = 1e9;
// Where a staircase is stored, or searched for, and must stay exact as a double.
constexpr double kMostStoredExamples = 1e7;

Verdict fault(int argument, const char* requirement) {
  return {Verdict::invalid, argument, requirement};
}

Verdict check_counts(const Task& task, const Row& row) {
  for (int i = 0; i < kCounts; ++i) {
    if (row[i] < 0) return fault(i, "must not be negative");
    if (std::isinf(row[i])) return fault(i, "must be finite");
    if (row[i] < 0x1p52 && row[i] != double(static_cast<std::int64_t>(row[i])))
      return fault(i, "must be a whole number");
  }
  if (row[1] == 0) return fault(1, "must be at least 1: a class is empty");
  if (row[3] == 0) return fault(3, "must be at least 1: a class is empty");
  if (row[0] > row[1]) return fault(0, "must not exceed n_pos");
  if (row[2] > row[3]) return fault(2, "must not exceed n_neg");
  const int larger = row[1] >= row[3] ? 1 : 3;
  if (row[1] + row[3] > kMostExamples)
    return fault(larger, "is too large: both classes together may have 10**9 examples");
  const bool stored = task.ranking != Ranking::balanced_accuracy || task.kind == Kind::critical;
  if (stored && row[1] + row[3] > kMostStoredExamples)
    return fault(larger,
                 "is too large: for planning, and for orderings other than 'balanced-accuracy', "
                 "both classes together may have 10**7 examples");
  return {Verdict::valid};
}

Verdict check_parameters(const Task& task, const Row& row) {
  for (int i = kCounts; i < kArguments; ++i) {
    if (task.kind == Kind::likelihood) {
      if (row[i] < 0 || row[i] > 1) return fault(i, "must lie between 0 and 1");
    } else if (row[i] <= 0 || row[i] >= 1) {
      return fault(i, "must lie strictly between 0 and 1");
    }
  }
  const int chance = task.kind == Kind::test ? 4 : 5;
  if (task.kind != Kind::likelihood && task.ranking != Ranking::balanced_accuracy &&
      row[chance] != 0.5)
    return fault(chance, "must be 0.5 for orderings other than 'balanced-accuracy'");
  return {Verdict::valid};
}

Values solve_interval(const Table& table, double confidence_level, double chance,
                      Alternative alternative) {
  const double alpha = (1 - confidence_level) / (alternative == Alternative::two_sided ? 2 : 1);
  return {alternative == Alternative::less ? 0 : lower_confidence_bound(table, alpha, chance),
          alternative == Alternative::greater ? 1 : upper_confidence_bound(table, alpha, chance)};
}

Values solve_critical(const Table& design, double alpha, double chance, Ranking ranking) {
  const Outcome sizes = outcome_of(design);
  const auto critical = critical_outcome(sizes.n1, sizes.n2, alpha, chance, ranking);
  if (!critical) return {NAN, NAN, NAN, 0};
  const Region region = region_of(*critical, ranking);
  double tp = critical->a, tn = critical->n2 - critical->b;
  if (!positives_are_class_1(design)) std::swap(tp, tn);
  return {tp, tn, balanced_accuracy(lowest_outcome(region)),
          std::exp(maximize(region, NullLine::at(chance)).log_value)};
}

}  // namespace

const char* argument_name(const Task& task, int argument) {
  static constexpr const char* kCountNames[] = {"tp", "n_pos", "tn", "n_neg"};
  if (argument < kCounts) return kCountNames[argument];
  if (task.kind == Kind::likelihood) return argument == 4 ? "sensitivity" : "specificity";
  if (argument == 4 && task.kind == Kind::interval) return "confidence_level";
  if (argument == 4 && task.kind == Kind::critical) return "alpha";
  return "chance";
}

Verdict check(const Task& task, const Row& row) {
  for (const double value : row)
    if (std::isnan(value)) return {Verdict::missing};
  const Verdict counts = check_counts(task, row);
  return counts.status == Verdict::valid ? check_parameters(task, row) : counts;
}

Values solve(const Task& task, const Row& row) {
  const auto whole = [&](int i) { return static_cast<std::int64_t>(row[i]); };
  const Table table{whole(0), whole(1), whole(2), whole(3)};
  switch (task.kind) {
    case Kind::test: {
      const TestResult test = exact_test(table, row[4], task.alternative, task.ranking);
      return {std::exp(test.log_pvalue), test.log_pvalue, test.null_sensitivity,
              test.null_specificity};
    }
    case Kind::posterior: {
      const double log_p = log_fisher_tail(with_flat_priors(outcome_of(table)));
      return {std::exp(log_p), log_p};
    }
    case Kind::interval:
      return solve_interval(table, row[4], row[5], task.alternative);
    case Kind::likelihood:
      return {likelihood(table, task.ranking, row[4], row[5])};
    case Kind::critical:
      return solve_critical(table, row[4], row[5], task.ranking);
    default:
      return {balanced_accuracy(outcome_of(table))};
  }
}

bool depends_on_score_alone(const Task& task) {
  return task.kind != Kind::posterior && task.ranking == Ranking::balanced_accuracy;
}

double cost(const Task& task, const Row& row) {
  const double examples = row[1] + row[3], test = 800 + 2 * examples;
  switch (task.kind) {
    case Kind::test:
      return task.ranking == Ranking::balanced_accuracy ? test : 3 * test;
    case Kind::interval:
    case Kind::critical:
      return 8 * test;
    case Kind::statistic:
      return 5;
    default:
      return task.ranking == Ranking::balanced_accuracy ? 50 + 5 * std::sqrt(examples) : test;
  }
}

}  // namespace imbstats
