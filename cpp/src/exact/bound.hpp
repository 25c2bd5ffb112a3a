// Confidence bounds on the balanced accuracy, by inverting the exact test (Theorem III.1).
#pragma once

#include "exact/outcome.hpp"

namespace imbstats {

// Each errs outwards, by a few 1e-9 standard errors, but excludes `chance` exactly when the
// one-sided test at `chance` has p <= alpha.
double lower_confidence_bound(const Table& table, double alpha, double chance);
double upper_confidence_bound(const Table& table, double alpha, double chance);

}  // namespace imbstats
