// The probability of a region (eq. 15) at many points (q1, q2) at once, one a vector lane.
//
// One walk down the staircase accumulates the inner binomial tail, which makes the double sum
// linear. Probabilities follow from their neighbours by a ratio; their scale is kept apart, in
// log space, so no size of table overflows or underflows.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "exact/region.hpp"
#include "runtime/cancel.hpp"
#include "simd/elementary.hpp"
#include "special/binomial.hpp"

#define IMBSTATS_EACH_VECTOR _Pragma("GCC unroll 8") for (int v = 0; v < kVectors; ++v)

IMBSTATS_SIMD_BEGIN

// Success probabilities of one class, at least 1e-75 from 0 and 1, and rising from lane to lane.
template <int kVectors>
struct Rates {
  Doubles q[kVectors], complement[kVectors];
};

// The counts of one class that matter, and the ratios that lead down through them.
template <int kVectors>
class CountWindow {
 public:
  static constexpr int kMostRatios = 512;

  // Each side leaves out a probability of at most exp(-depth), by Bernstein's inequality.
  CountWindow(std::int64_t trials, const Rates<kVectors>& rates, double depth)
      : n_(trials), rates_(rates) {
    const double n = trials, third = depth / 3;
    const double q_low = rates.q[0][0], q_high = rates.q[kVectors - 1][kDoubles - 1];
    const double rest_low = rates.complement[0][0];
    const double rest_high = rates.complement[kVectors - 1][kDoubles - 1];
    const double below = third + std::sqrt(third * third + 2 * depth * n * q_low * rest_low);
    const double above = third + std::sqrt(third * third + 2 * depth * n * q_high * rest_high);
    low = static_cast<std::int64_t>(std::max(n * q_low - below + 1, 0.0));
    high = static_cast<std::int64_t>(std::min(n * q_high + above, n));
  }

  // Fixes the window, and how many steps fit in a change of scale of 2^bits.
  void start(double bits) {
    IMBSTATS_EACH_VECTOR odds_against[v] = rates_.complement[v] / rates_.q[v];
    const double most = odds_against[0][0], least = odds_against[kVectors - 1][kDoubles - 1];
    const double steepest =
        std::max(most * high / (n_ - high + 1), (n_ - low) / (least * (low + 1)));
    const double bits_per_step = exponent_of(broadcast<Doubles>(steepest + 1))[0] + 1;
    // In a small class, the binomial coefficients add at most n bits over all steps together.
    const double odds_bits = exponent_of(broadcast<Doubles>(std::max(most, 1 / least)))[0] + 1;
    const double steps = std::max(bits / bits_per_step, (bits - n_) / odds_bits);
    stride_ = static_cast<int>(std::min<double>(steps, kMostRatios));
    top = end = high;
  }

  // Loads the next ratios: ratios[top - k] * odds_against is P(k - 1) / P(k), for k above `end`.
  void refill() {
    top = end;
    end = std::max(top - stride_, low - 1);
    Doubles k = double(top) - lane_numbers();
    for (int i = 0; i < top - end; i += kDoubles, k -= kDoubles)
      store(ratios + i, k / (double(n_ + 1) - k));
  }

  // Adds log P(high), the scale at which the walk starts.
  void add_log_start(Doubles* sum) const {
    const double peak = log_binomial_peak(high, n_);
    IMBSTATS_EACH_VECTOR sum[v] += peak;
    subtract_deviance(sum, high, rates_.q);
    subtract_deviance(sum, n_ - high, rates_.complement);
  }

  std::int64_t low, high, top = 0, end = 0;
  Doubles odds_against[kVectors];
  double ratios[kMostRatios];

 private:
  void subtract_deviance(Doubles* sum, double k, const Doubles* rate) const {
    if (k == 0) {
      IMBSTATS_EACH_VECTOR sum[v] -= double(n_) * rate[v];
      return;
    }
    const double scale = n_ / k;
    IMBSTATS_EACH_VECTOR {
      const Doubles ratio = scale * rate[v];
      sum[v] -= k * (ratio - 1 - log(ratio));
    }
  }

  std::int64_t n_;
  const Rates<kVectors>& rates_;
  int stride_ = 0;
};

// Stores log L for each lane. Terms that add up to less than 4 exp(-depth) may be left out.
template <int kVectors>
void log_probability(const Region& region, const Rates<kVectors>& rates_1,
                     const Rates<kVectors>& rates_2, double depth, double* out) {
  CountWindow<kVectors> as(region.n1, rates_1, depth), bs(region.n2, rates_2, depth);
  bs.high = std::min(bs.high, region.last_b(as.high));
  if (bs.high < bs.low) {
    std::fill_n(out, kVectors * kDoubles, -std::numeric_limits<double>::infinity());
    return;
  }
  as.low = std::max(as.low, region.first_a(bs.low));
  as.start(640);
  bs.start(340);

  // mass_1 and tail_1 are P(A = a) and P(A >= a) over 2^scale_1; mass_2 is P(B = b) over 2^scale_2.
  Doubles mass_1[kVectors], tail_1[kVectors], scale_1[kVectors];
  Doubles mass_2[kVectors], scale_2[kVectors], total[kVectors], total_scale[kVectors];
  IMBSTATS_EACH_VECTOR {
    mass_1[v] = tail_1[v] = mass_2[v] = broadcast<Doubles>(1.0);
    scale_1[v] = scale_2[v] = total[v] = Doubles{};
    total_scale[v] = broadcast<Doubles>(-1e15);
  }

  Region::Descent edge(region, bs.high);
  std::int64_t a = as.high, b = bs.high;
  for (int round = 1;; ++round) {
    if (a == as.end) as.refill();
    if (b == bs.end) bs.refill();
    Doubles sum[kVectors] = {};
    const std::int64_t a_low = as.low, a_end = as.end, b_end = bs.end;
    const double* ratio_1 = as.ratios + (as.top - a);
    const double* ratio_2 = bs.ratios + (bs.top - b);
    const std::int64_t b_before = b;
    for (; b > b_end; --b, ++ratio_2, edge.next()) {
      const std::int64_t wanted = std::max(edge.first_a(), a_low);
      for (const std::int64_t stop = std::max(wanted, a_end); a > stop; --a, ++ratio_1) {
        IMBSTATS_EACH_VECTOR {
          mass_1[v] *= *ratio_1 * as.odds_against[v];
          tail_1[v] += mass_1[v];
        }
      }
      if (a > wanted) break;
      IMBSTATS_EACH_VECTOR {
        sum[v] += tail_1[v] * mass_2[v];
        mass_2[v] *= *ratio_2 * bs.odds_against[v];
      }
    }

    if (b < b_before) {
      IMBSTATS_EACH_VECTOR {
        const Doubles scale = scale_1[v] + scale_2[v];
        const Doubles common = larger(total_scale[v], scale + exponent_of(sum[v]));
        total[v] = total[v] * power_of_two(total_scale[v] - common) +
                   sum[v] * power_of_two(scale - common);
        total_scale[v] = common;
      }
    }
    if (b < bs.low) break;

    IMBSTATS_EACH_VECTOR {
      const Doubles shift_1 = exponent_of(tail_1[v]), shift_2 = exponent_of(mass_2[v]);
      tail_1[v] *= power_of_two(-shift_1);
      mass_1[v] *= power_of_two(-shift_1);
      // Past the mode it only shrinks: drop it before it becomes a slow subnormal number.
      mass_1[v] = mass_1[v] < 0x1p-200 ? Doubles{} : mass_1[v];
      mass_2[v] *= power_of_two(-shift_2);
      scale_1[v] += shift_1;
      scale_2[v] += shift_2;
    }
    if (round % 256 == 0) poll();
  }

  Doubles result[kVectors];
  IMBSTATS_EACH_VECTOR result[v] = log(total[v]) + total_scale[v] * kLog2;
  as.add_log_start(result);
  bs.add_log_start(result);
  IMBSTATS_EACH_VECTOR store(out + v * kDoubles, result[v]);
}

IMBSTATS_SIMD_END
