// Branch and bound on ever finer grids in the angle theta, where u = sin^2(theta / 2) and one
// standard error is 1 / sqrt(N). docs/methods.md proves the two rules that discard an interval.
#include "exact/maximum.hpp"

#include "exact/interpolant.hpp"
#include "exact/probability.hpp"
#include "runtime/scratch.hpp"

IMBSTATS_SIMD_BEGIN

namespace {

constexpr int kVectors = 4, kLanes = kVectors * kDoubles;
constexpr double kPi = 3.141592653589793;

// Grid spacings, in standard errors.
constexpr double kFinalSpacing = 0.155;  // Interpolation is good to 1.6e-10.
constexpr double kWidestInterpolation = 1.5;
constexpr double kFirstSpacing = 1.0;
// What the result is raised by: the errors of interpolation, truncation and refinement together.
constexpr double kMargin = 2e-10;

// A stretch of theta / pi that may still hold the maximum.
struct Span {
  double low, high;
};

// Node j of a grid of `cells` lies at theta / pi = (j + 0.5) / cells. Interval j joins nodes j and
// j + 1. The likelihood is even about both ends, so nodes beyond them are reflections.
struct Run {
  int first_interval, last_interval, first_node, last_node;
  int offset;  // Of the first node among those sampled.
};

class Search {
 public:
  Search(const Region& region, NullLine null, double log_ceiling)
      : region_(region),
        null_(null),
        log_ceiling_(std::min(log_ceiling, -kMargin)),
        range_(kPi * std::sqrt(double(region.n1 + region.n2))) {}

  Maximum run() {
    guess();
    spans_ = span_store_.reserve(1);
    spans_[span_count_++] = {0, 1};
    // A p-value of z standard errors has peaks so steep that a spacing near z finds them.
    const double rough_z = std::sqrt(-2 * log_best_);
    for (double wanted = rough_z > 12 ? rough_z / 2 : kFirstSpacing;; wanted = next_spacing()) {
      lay_grid(wanted);
      if (!sample()) return {0, u_of(best_at_)};
      if (spacing_ > kWidestInterpolation) {
        keep_cells();
      } else if (spacing_ > kFinalSpacing) {
        keep_intervals();
      } else {
        refine_intervals();
        const double rounding = 1e-14 * (range_ - 10 * log_best_);
        return {std::min(log_best_ + kMargin + rounding, 0.0), u_of(best_at_)};
      }
    }
  }

 private:
  static double u_of(double at) {
    const double sine = sin(broadcast<Doubles>(at * kPi / 2))[0];
    return std::min(sine * sine, 1.0);
  }

  // A first lower bound on the maximum: the probability of one likely outcome of the region.
  void guess() {
    const std::int64_t n1 = region_.n1, n2 = region_.n2;
    const double mean_1 = n1 * (null_.gap_1() + null_.length / 2);
    const double mean_2 = n2 * (null_.gap_2() + null_.length / 2);
    const std::int64_t first_b = std::max<std::int64_t>(region_.last_b(0), 0);
    std::int64_t b = static_cast<std::int64_t>(mean_2), a = static_cast<std::int64_t>(mean_1);
    double u = 0.5;
    if (a < region_.first_a(b)) {
      b = (first_b + region_.last_b(n1)) / 2;
      a = region_.first_a(b);
      u += (a + b - mean_1 - mean_2) / (null_.length * (n1 + n2));
      u = std::clamp(u, 0.05, 0.95);
    }
    const double up = null_.length * u, down = null_.length * (1 - u);
    log_best_ = log_binomial(a, n1, null_.gap_1() + up, null_.gap_2() + down) +
                log_binomial(b, n2, null_.gap_2() + up, null_.gap_1() + down);
    log_best_ = log_best_ * (1 + 1e-9) - 1;  // Safely below whatever a grid will find.
    best_at_ = 0.5 + (u - 0.5) * 0.7;
  }

  // Roughly: spans are rounded outwards to nodes, and each needs its stencil.
  int nodes_needed(double spacing, int margin) const {
    double nodes = 0;
    for (int i = 0; i < span_count_; ++i) {
      const auto [low, high] = spans_[i];
      nodes += (high - low) * range_ / spacing + ((low > 0) + (high < 1)) * (margin + 1.5);
    }
    return static_cast<int>(std::ceil(nodes / kLanes)) * kLanes;
  }

  double next_spacing() const {
    if (spacing_ > kWidestInterpolation) return std::max(spacing_ / 4, kFirstSpacing);
    const double halved = std::max(spacing_ / 2, kFinalSpacing);
    const bool worth_a_level =
        nodes_needed(kFinalSpacing, kSamplesBefore) > nodes_needed(halved, kSamplesBefore) + kLanes;
    return worth_a_level ? halved : kFinalSpacing;
  }

  // Lays a grid at most `wanted` apart over the spans: finer if that fills lanes for free.
  void lay_grid(double wanted) {
    const int margin = kSamplesBefore;
    double width = 0, spare = nodes_needed(wanted, margin);
    for (int i = 0; i < span_count_; ++i) {
      width += spans_[i].high - spans_[i].low;
      spare -= ((spans_[i].low > 0) + (spans_[i].high < 1)) * (margin + 1.5);
    }
    const double cells = std::min(spare / width, std::max<double>(kLanes, range_ / kFinalSpacing));
    cells_ = static_cast<int>(std::max({cells, range_ / wanted, 2.0 * kStencil - 8}) + 0.999999);
    if (range_ / cells_ > wanted) ++cells_;
    spacing_ = range_ / cells_;

    runs_ = run_store_.reserve(span_count_);
    run_count_ = node_count_ = 0;
    for (int i = 0; i < span_count_; ++i) {
      Run run;
      run.first_interval = static_cast<int>(spans_[i].low * cells_ + 0.5) - 1;
      run.last_interval = static_cast<int>(spans_[i].high * cells_ + 0.5) - 1;
      run.first_node = std::max(run.first_interval - margin, 0);
      run.last_node = std::min(run.last_interval + 1 + margin, cells_ - 1);
      run.offset = node_count_;
      if (run_count_ > 0 && run.first_node <= runs_[run_count_ - 1].last_node + 1) {
        const Run& previous = runs_[--run_count_];
        run = {previous.first_interval, run.last_interval, previous.first_node, run.last_node,
               previous.offset};
      }
      runs_[run_count_++] = run;
      node_count_ = run.offset + run.last_node - run.first_node + 1;
    }
  }

  // Fills logs_ with log L at the nodes. False if that passes the ceiling.
  bool sample() {
    nodes_ = node_store_.reserve(node_count_ + kLanes);
    logs_ = log_store_.reserve(node_count_ + kLanes);
    for (int r = 0; r < run_count_; ++r) {
      const Run& run = runs_[r];
      for (int j = run.first_node; j <= run.last_node; j += kDoubles)
        store(nodes_ + run.offset + j - run.first_node, lane_numbers() + (j + 0.5));
    }
    std::fill_n(nodes_ + node_count_, kLanes, nodes_[node_count_ - 1]);

    // Truncation may cost a twentieth of what the level's rule allows for anyway.
    const bool coarse = spacing_ > kWidestInterpolation;
    error_ = interpolation_error(std::max(spacing_, kFinalSpacing));
    const double digits = -kLog2 * exponent_of(broadcast<Doubles>(error_ / 160))[0];
    depth_below_best_ = coarse ? node_slack() + 6 : digits;
    error_ *= 1.05;

    // Start where the best point so far is: the higher the best, the narrower the windows.
    const int best_node =
        std::lower_bound(nodes_, nodes_ + node_count_ - 1, best_at_ * cells_) - nodes_;
    const int start = best_node / kLanes * kLanes;
    for (int first = start; first < node_count_; first += kLanes)
      if (!sample_group(first)) return false;
    for (int first = start - kLanes; first >= 0; first -= kLanes)
      if (!sample_group(first)) return false;
    return true;
  }

  bool sample_group(int first) {
    Rates<kVectors> rates_1, rates_2;
    const double half_angle = kPi / 2 / cells_;
    IMBSTATS_EACH_VECTOR {
      const Doubles node = load<Doubles>(nodes_ + first + v * kDoubles);
      const Doubles sine = sin(node * half_angle),
                    cosine = sin((double(cells_) - node) * half_angle);
      const Doubles up = null_.length * sine * sine, down = null_.length * cosine * cosine;
      rates_1.q[v] = null_.gap_1() + up;
      rates_1.complement[v] = null_.gap_2() + down;
      rates_2.q[v] = null_.gap_2() + up;
      rates_2.complement[v] = null_.gap_1() + down;
    }
    double* logs = logs_ + first;
    log_probability(region_, rates_1, rates_2, depth_below_best_ - log_best_, logs);
    Doubles highest = load<Doubles>(logs);
    IMBSTATS_EACH_VECTOR highest = larger(highest, load<Doubles>(logs + v * kDoubles));
    double top = highest[0];
    for (int lane = 1; lane < kDoubles; ++lane) top = std::max(top, highest[lane]);
    if (top > log_best_) {
      log_best_ = top;
      best_at_ = nodes_[std::find(logs, logs + kLanes, top) - logs_] / cells_;
    }
    if (range_ > 1000) poll();
    return log_best_ <= log_ceiling_;
  }

  // How far log L at the nearest node can be below the maximum.
  double node_slack() const { return spacing_ * spacing_ / 6; }

  void clear_spans() {
    spans_ = span_store_.reserve(node_count_ + 2);
    span_count_ = 0;
  }

  void keep(double low_node, double high_node) {
    const Span span{std::max((low_node + 0.5) / cells_, 0.0),
                    std::min((high_node + 0.5) / cells_, 1.0)};
    if (span_count_ > 0 && span.low <= spans_[span_count_ - 1].high)
      spans_[span_count_ - 1].high = span.high;
    else
      spans_[span_count_++] = span;
  }

  // The first rule: the node nearest to the maximum is within node_slack() of it.
  void keep_cells() {
    clear_spans();
    for (int i = 0; i < node_count_; ++i)
      if (logs_[i] >= log_best_ - node_slack()) keep(nodes_[i] - 1, nodes_[i]);
  }

  // The second rule: at the maximum, the interpolant is within error_ of it.
  // Calls visit(interval, its stencil, bound on its interpolant), in units of the best sample.
  template <class Visit>
  void visit_contenders(const Visit& visit) {
    const double least_bound = 1 - error_, least_node = 1 - node_slack() - error_;
    for (int r = 0; r < run_count_; ++r) {
      const Run& run = runs_[r];
      const int nodes = run.last_node - run.first_node + 1;
      double* values = value_store_.reserve(nodes + 2 * kStencil + kDoubles) + kStencil;
      for (int i = 0; i < nodes; i += kDoubles)
        store(values + i,
              exp(load<Doubles>(logs_ + run.offset + std::min(i, nodes - 1)) - log_best_));
      for (int i = 0; i <= kSamplesBefore; ++i) {
        values[-1 - i] = values[i];
        values[nodes + i] = values[nodes - 1 - i];
      }
      store(values + nodes + kSamplesBefore + 1, Doubles{});

      for (int j = run.first_interval; j <= run.last_interval;) {
        const double* left = values + (j - run.first_node);
        if (std::max(left[0], left[1]) < least_node) {
          ++j;
          continue;
        }
        const Doubles bounds = interpolant_bounds(left - kSamplesBefore);
        for (int lane = 0; lane < kDoubles && j <= run.last_interval; ++lane, ++j)
          if (bounds[lane] >= least_bound) visit(j, left + lane - kSamplesBefore, bounds[lane]);
      }
    }
  }

  void keep_intervals() {
    clear_spans();
    visit_contenders([&](int interval, const double*, double) { keep(interval, interval + 1); });
  }

  void refine_intervals() {
    double best = 1;
    visit_contenders([&](int interval, const double* stencil, double bound) {
      if (bound <= best + Interpolant::kTolerance) return;
      const Peak peak = Interpolant(stencil).maximum(best);
      if (peak.value <= best) return;
      best = peak.value;
      best_at_ = (interval + 0.5 + peak.position) / cells_;
    });
    log_best_ += std::log(best);
  }

  const Region& region_;
  const NullLine null_;
  const double log_ceiling_;
  const double range_;  // Of theta, in standard errors.

  double log_best_ = 0, best_at_ = 0;
  double spacing_ = 0, error_ = 0, depth_below_best_ = 0;
  int cells_ = 0, span_count_ = 0, run_count_ = 0, node_count_ = 0;

  Scratch<Span, 256> span_store_;
  Scratch<Run, 32> run_store_;
  Scratch<double, 512> node_store_, log_store_, value_store_;
  Span* spans_ = nullptr;
  Run* runs_ = nullptr;
  double *nodes_ = nullptr, *logs_ = nullptr;
};

}  // namespace

Maximum maximize(const Region& region, NullLine null, double log_ceiling) {
  // At an end of the line one class is certain, and the region may hold all that can happen.
  if (region.first_a(null.shift >= 0 ? 0 : region.n2) == 0) return {0, 0};
  if (null.shift >= 0 && region.first_a(region.n2) <= region.n1) return {0, 1};
  return Search(region, null, log_ceiling).run();
}

IMBSTATS_SIMD_END
