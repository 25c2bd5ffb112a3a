// The parts of selection that are built once for each instruction set.
#pragma once

#include "selection/selection.hpp"
#include "simd/dispatch.hpp"

namespace imbstats {

// Decoys: copies of each column with their rows reordered, in the same way for all subsamples.
// A decoy takes no part in a fit. It counts as selected if the fit would let it enter.
struct Decoys {
  std::size_t copies;
  std::vector<Rows> orders;  // Each gives many more by rotation.
  // [copy][column], the subsamples that selected it.
  std::vector<std::atomic<std::uint32_t>> counts;
};

// clang-format off
IMBSTATS_DECLARE_SIMD(
    void solve_path(const Dataset& data, const PathRequest& request, const PathOutput& output);

    // Tunes and fits one subsample, writes its entries of `output`, and counts its decoys.
    void fit_subsample(const Dataset& data, const SelectionRequest& request, std::size_t index,
                       const SelectionOutput& output, Decoys& decoys);

    // Fills in the entry points of `calibration`, once all subsamples have counted the decoys.
    void trace_entries(const Dataset& data, const SelectionRequest& request, const Decoys& decoys,
                       Calibration& calibration);)
// clang-format on

}  // namespace imbstats
