#include "selection/kernels.hpp"
#include "selection/solver.hpp"

IMBSTATS_SIMD_BEGIN

namespace {

// Returns false if it gave up, which only single precision does.
template <class Real>
bool trace(const Dataset& data, const PathRequest& request, const PathOutput& output) {
  PathSolver<Real> solver;
  solver.assign(data, all_rows(data.n_rows));
  const double largest = solver.start(request.l1_ratio);
  const Descent<Real>& fit = solver.fit();
  for (std::size_t step = 0; step < request.penalties.size(); ++step) {
    poll();
    output.penalties[step] = request.penalties[step] * (request.relative ? largest : 1);
    output.gaps[step] = solver.advance(output.penalties[step], request.convergence);
    double* coefficients = output.coefficients + step * data.n_columns;
    if (std::is_same_v<Real, float> && !(output.gaps[step] <= request.convergence.tolerance)) {
      std::fill(output.coefficients, coefficients, 0.0);
      return false;
    }
    output.intercepts[step] = fit.intercept;
    for (std::size_t k = 0; k < fit.set.columns.size(); ++k) {
      const std::size_t column = fit.set.columns[k];
      if (fit.set.coefficients[k] == 0) continue;
      coefficients[column] = fit.set.coefficients[k] * fit.design.slope(column);
      output.intercepts[step] += fit.set.coefficients[k] * fit.design.standardise(column, 0);
    }
  }
  return true;
}

}  // namespace

void solve_path(const Dataset& data, const PathRequest& request, const PathOutput& output) {
  if (request.convergence.tolerance < kSinglePrecisionTolerance ||
      !trace<float>(data, request, output))
    trace<double>(data, request, output);
}

IMBSTATS_SIMD_END
