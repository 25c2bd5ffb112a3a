#include "selection/selection.hpp"

#include <algorithm>

#include "runtime/parallel.hpp"
#include "selection/kernels.hpp"

namespace imbstats {

void logistic_path(const Dataset& data, const PathRequest& request, const PathOutput& output) {
  IMBSTATS_DISPATCH(solve_path)(data, request, output);
}

Calibration select_variables(const Dataset& data, const SelectionRequest& request,
                             const SelectionOutput& output, std::atomic<std::size_t>& finished) {
  Decoys decoys{request.n_decoys,
                {},
                std::vector<std::atomic<std::uint32_t>>(request.n_decoys * data.n_columns)};
  // An order has as many rotations as rows, so long data need only one.
  const std::size_t n_orders = std::min(request.n_decoys, 1 + 64 * request.n_decoys / data.n_rows);
  for (std::size_t order = 0; order < n_orders; ++order)
    decoys.orders.push_back(draw_permutation(data.n_rows, request.sampling.seed, order));

  parallel_for(request.n_subsamples, request.workers, [&](std::size_t index, int) {
    IMBSTATS_DISPATCH(fit_subsample)(data, request, index, output, decoys);
    ++finished;
  });

  Calibration calibration;
  calibration.decoys_by_count.resize(request.n_subsamples + 1);
  for (const auto& count : decoys.counts) ++calibration.decoys_by_count[count];
  IMBSTATS_DISPATCH(trace_entries)(data, request, decoys, calibration);
  return calibration;
}

}  // namespace imbstats
