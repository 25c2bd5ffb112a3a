// Products of decoy columns with a fit's residuals. The decoys are never stored.
#include "selection/kernels.hpp"
#include "selection/tile.hpp"

IMBSTATS_SIMD_BEGIN

namespace {

class DecoyProducts {
 public:
  // `factors`, one for each of `rows`, sum to zero.
  DecoyProducts(const Dataset& data, const Decoys& decoys, const Rows& rows,
                const std::vector<double>& factors)
      : data_(data),
        decoys_(decoys),
        factors_(factors),
        every_row_(all_rows(data.n_rows)),
        values_(data.n_rows * kDoubles) {
    for (const Rows& order : decoys.orders) {
      Rows& sources = sources_.emplace_back();
      for (const std::uint32_t row : rows) sources.push_back(order[row]);
    }
  }

  // Turns to the columns from `first` on, and returns how many it holds.
  std::size_t read(std::size_t first) {
    const Tile tile(data_, first);
    const Doubles unit = tile.units(every_row_);
    for (std::size_t row = 0; row < data_.n_rows; ++row)
      store(&values_[row * kDoubles], tile[row] * unit);
    // Groups of eight columns, on every instruction set, are rotated apart. Otherwise the decoys
    // of correlated columns would all be lucky at once, and their count would be erratic.
    group_ = first / 8;
    return tile.width;
  }

  Doubles of_copy(std::size_t copy) {
    const std::size_t orders = sources_.size();
    const std::size_t rotation = group_ * (decoys_.copies / orders + 1) + copy / orders;
    return product(sources_[copy % orders], rotation % data_.n_rows);
  }

  Doubles of_original() { return product(every_row_, 0); }

 private:
  Doubles value(std::size_t row) const {
    return lanes_at(values_, (row < data_.n_rows ? row : row - data_.n_rows) * kDoubles);
  }

  // Absolute, and with the column standardised.
  Doubles product(const Rows& rows, std::size_t rotation) {
    const Doubles origin = value(rows[0] + rotation);
    Doubles sum{}, squares{}, total{};
    for (std::size_t i = 0; i < rows.size(); ++i) {
      const Doubles difference = value(rows[i] + rotation) - origin;
      sum += difference;
      squares += difference * difference;
      total += difference * factors_[i];
    }
    pacer_.spend(rows.size() * kDoubles);
    return magnitude(total) * inverse_deviation(sum, squares, rows.size());
  }

  const Dataset& data_;
  const Decoys& decoys_;
  const std::vector<double>& factors_;
  const Rows every_row_;
  std::vector<Rows> sources_;
  Array<double> values_;
  std::size_t group_ = 0;
  Pacer pacer_;
};

}  // namespace

void count_decoys(const Dataset& data, const Rows& rows, const std::vector<double>& residuals,
                  double l1, Decoys& decoys) {
  DecoyProducts products(data, decoys, rows, residuals);
  for (std::size_t first = 0; first < data.n_columns; first += kDoubles) {
    products.read(first);
    for (std::size_t copy = 0; copy < decoys.copies; ++copy) {
      const Doubles sizes = products.of_copy(copy);
      if (largest_of(sizes) <= l1) continue;
      for (int lane = 0; lane < kDoubles; ++lane)
        if (sizes[lane] > l1)
          decoys.counts[copy * data.n_columns + first + lane].fetch_add(1,
                                                                        std::memory_order_relaxed);
    }
  }
}

void correlate(const Dataset& data, const Decoys& decoys, std::size_t always,
               Calibration& calibration) {
  const double n = data.n_rows;
  const double prevalence = std::count(data.labels, data.labels + data.n_rows, 1) / n;
  std::vector<double> labels(data.labels, data.labels + data.n_rows);
  for (double& label : labels)
    label = (label - prevalence) / (n * std::sqrt(prevalence * (1 - prevalence)));

  DecoyProducts products(data, decoys, all_rows(data.n_rows), labels);
  for (std::size_t first = 0; first < data.n_columns; first += kDoubles) {
    const std::size_t width = products.read(first);
    const Doubles originals = products.of_original();
    for (std::size_t lane = 0; lane < width; ++lane)
      calibration.correlations.push_back(originals[lane]);
  }
  // Discrete columns tie with their decoys, and rounding must not break the tie.
  const double strongest =
      *std::max_element(calibration.correlations.begin(), calibration.correlations.end()) - 1e-9;
  for (std::size_t first = 0; first < data.n_columns && decoys.copies > 0; first += kDoubles) {
    const std::size_t width = products.read(first);
    for (std::size_t copy = 0; copy < decoys.copies; ++copy) {
      const Doubles copies = products.of_copy(copy);
      for (std::size_t lane = 0; lane < width; ++lane) {
        calibration.decoys_above_all += copies[lane] >= strongest;
        if (decoys.counts[copy * data.n_columns + first + lane] == always)
          calibration.decoy_correlations.push_back(copies[lane]);
      }
    }
  }
}

IMBSTATS_SIMD_END
