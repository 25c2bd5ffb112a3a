// Where columns and decoys enter the path of all the rows. Until a column enters, the path is the
// same as without it, so an unrelated column and its decoys are exchangeable here.
#include <numeric>

#include "selection/decoys.hpp"
#include "selection/solver.hpp"

IMBSTATS_SIMD_BEGIN

namespace {

constexpr double kStride = 0.96;
// Discrete columns tie with their decoys, and rounding must not break the tie.
constexpr double kTie = 1 - 1e-9;

// The decoys that every subsample selected, until each has entered.
class Contenders {
 public:
  Contenders(const Dataset& data, const Decoys& decoys, std::size_t n_subsamples)
      : waiting_(decoys.counts.size()) {
    std::vector<bool> has_any(data.n_columns / kDoubles + 1);
    for (std::size_t decoy = 0; decoy < waiting_.size(); ++decoy) {
      if (decoys.counts[decoy] != n_subsamples) continue;
      waiting_[decoy] = has_any[decoy % data.n_columns / kDoubles] = true;
      ++total;
    }
    for (std::size_t tile = 0; tile < has_any.size(); ++tile)
      if (has_any[tile]) firsts_.push_back(tile * kDoubles);
  }

  void admit(DecoyProducts& products, const double* residuals, double level) {
    for (const std::size_t first : firsts_) {
      std::vector<std::size_t> found;
      products.find(first, residuals, level, found);
      for (const std::size_t decoy : found) {
        entered += waiting_[decoy];
        waiting_[decoy] = false;
      }
    }
  }

  std::size_t total = 0, entered = 0;

 private:
  std::vector<bool> waiting_;
  std::vector<std::size_t> firsts_;
};

}  // namespace

void trace_entries(const Dataset& data, const SelectionRequest& request, const Decoys& decoys,
                   Calibration& calibration) {
  const auto& ratios = request.l1_ratios;
  const double l1_ratio = std::accumulate(ratios.begin(), ratios.end(), 0.0) / ratios.size();
  const Rows rows = all_rows(data.n_rows);
  PathSolver<double> solver;
  solver.assign(data, rows);
  const double largest = solver.start(l1_ratio);
  const Descent<double>& fit = solver.fit();
  calibration.entry_points.assign(data.n_columns, 0);

  DecoyProducts products(data, decoys, rows);
  std::vector<std::size_t> ahead;
  for (std::size_t first = 0; first < data.n_columns && decoys.copies > 0; first += kDoubles)
    if (ahead.size() <= request.allowed_decoys)
      products.find(first, fit.loss.residuals.data(), largest * l1_ratio * kTie, ahead);
  if (ahead.size() > request.allowed_decoys) calibration.decoy_entry_point = 1;

  Contenders contenders(data, decoys, request.n_subsamples);
  for (double fraction = 1; fraction > request.fractions.back() && largest > 0;) {
    fraction *= kStride;
    const double gap = solver.advance(largest * fraction, request.convergence);
    calibration.converged &= gap <= request.convergence.tolerance;
    for (std::size_t k = 0; k < fit.set.columns.size(); ++k) {
      double& entry_point = calibration.entry_points[fit.set.columns[k]];
      if (fit.set.coefficients[k] != 0 || std::abs(fit.set.products[k]) > fit.l1)
        entry_point = std::max(entry_point, fraction);
    }
    poll();
    if (calibration.decoy_entry_point > 0 || contenders.total <= request.allowed_decoys) continue;
    contenders.admit(products, fit.loss.residuals.data(), fit.l1 * kTie);
    if (contenders.entered > request.allowed_decoys) calibration.decoy_entry_point = fraction;
  }
}

IMBSTATS_SIMD_END
