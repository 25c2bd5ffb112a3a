// Vector operations that the solver needs in both precisions.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <new>
#include <type_traits>
#include <utility>
#include <vector>

#include "runtime/cancel.hpp"
#include "simd/elementary.hpp"

#if IMBSTATS_VECTOR_BYTES == 64
#include <immintrin.h>
#endif

namespace imbstats {

// Loads that straddle cache lines take twice as long.
template <class T>
struct CacheAligned {
  using value_type = T;
  static constexpr std::align_val_t kAlignment{64};
  CacheAligned() = default;
  template <class Other>
  CacheAligned(const CacheAligned<Other>&) {}
  T* allocate(std::size_t size) {
    return static_cast<T*>(::operator new(size * sizeof(T), kAlignment));
  }
  void deallocate(T* data, std::size_t) { ::operator delete(data, kAlignment); }
  // Leaves new elements unwritten, so that pages are touched only by loops that poll.
  void construct(T*) {}
  void construct(T* at, const T& value) { *at = value; }
  bool operator==(const CacheAligned&) const { return true; }
  bool operator!=(const CacheAligned&) const { return false; }
};

template <class T>
using Array = std::vector<T, CacheAligned<T>>;

// Polls once for each million or so values that were handled.
class Pacer {
 public:
  void spend(std::size_t values) {
    if ((spent_ += values) < (1 << 20)) return;
    spent_ = 0;
    poll();
  }

 private:
  std::size_t spent_ = 0;
};

}  // namespace imbstats

IMBSTATS_SIMD_BEGIN

template <class Real>
struct VectorOf {
  using Type = Doubles;
};
template <>
struct VectorOf<float> {
  using Type = Floats;
};
template <class Real>
using Lanes = typename VectorOf<Real>::Type;
template <class Real>
constexpr std::size_t kLanes = kVectorBytes / sizeof(Real);
template <class Vector>
constexpr std::size_t kWidth = sizeof(Vector) / sizeof(Vector{}[0]);

template <class Real>
inline std::size_t padded(std::size_t size) {
  return (size + kLanes<Real> - 1) / kLanes<Real> * kLanes<Real>;
}

template <class Real>
inline Lanes<Real> lanes_at(const Array<Real>& array, std::size_t index) {
  return load<Lanes<Real>>(array.data() + index);
}

template <int kFirst, class Vector, std::size_t... kLane>
inline Vector pick_alternate(Vector x, Vector y, std::index_sequence<kLane...>) {
#ifdef __clang__
  return __builtin_shufflevector(x, y, (2 * kLane + kFirst)...);
#else
  return __builtin_shuffle(x, y, decltype(x < y){(2 * kLane + kFirst)...});
#endif
}

// Every second lane of x and then of y, from lane kFirst on.
template <int kFirst, class Vector>
inline Vector alternate(Vector x, Vector y) {
  return pick_alternate<kFirst>(x, y, std::make_index_sequence<kWidth<Vector>>());
}

template <class Vector>
inline Vector pair_sums(Vector x, Vector y) {
  return alternate<0>(x, y) + alternate<1>(x, y);
}

template <class Vector>
inline auto sum_of(Vector x) {
#pragma GCC unroll 4
  for (std::size_t width = kWidth<Vector>; width > 1; width /= 2) x = pair_sums(x, x);
  return +x[0];
}

template <class Vector>
inline auto largest_of(Vector x) {
#pragma GCC unroll 4
  for (std::size_t width = kWidth<Vector>; width > 1; width /= 2)
    x = larger(alternate<0>(x, x), alternate<1>(x, x));
  return +x[0];
}

template <class Vector>
inline Vector magnitude(Vector x) {
  using Bits = decltype(x < x);
  return Vector(Bits(x) & ~Bits(-Vector{}));
}

template <class Vector, class Real>
inline Vector clip(Vector x, Real bound) {
  return larger(smaller(x, broadcast<Vector>(bound)), broadcast<Vector>(-bound));
}

inline void transpose(Doubles (&square)[kDoubles]) {
#pragma GCC unroll 3
  for (int width = kDoubles; width > 1; width /= 2) {
    Doubles next[kDoubles];
#pragma GCC unroll 4
    for (int i = 0; i < kDoubles / 2; ++i) {
      next[i] = alternate<0>(square[2 * i], square[2 * i + 1]);
      next[i + kDoubles / 2] = alternate<1>(square[2 * i], square[2 * i + 1]);
    }
#pragma GCC unroll 8
    for (int i = 0; i < kDoubles; ++i) square[i] = next[i];
  }
}

inline void store_as(double* to, Doubles values) { store(to, values); }
inline void store_as(float* to, Doubles values) {
  typedef float Narrow __attribute__((vector_size(kVectorBytes / 2)));
  store(to, __builtin_convertvector(values, Narrow));
}

// Writes first + lane for each lane above `limit`, and returns how many. Needs room for all.
template <class Vector, class Real>
inline std::size_t list_above(Vector x, Real limit, std::uint32_t first, std::uint32_t* list) {
#if IMBSTATS_VECTOR_BYTES == 64
  if constexpr (std::is_same_v<Real, float>) {
    typedef std::uint32_t Indices __attribute__((vector_size(64)));
    const Indices all = first + Indices{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const __mmask16 above = _mm512_cmp_ps_mask(x, broadcast<Vector>(limit), _CMP_GT_OQ);
    store(list, Indices(_mm512_maskz_compress_epi32(above, __m512i(all))));
    return __builtin_popcount(above);
  }
#endif
  std::size_t count = 0;
#pragma GCC unroll 16
  for (std::size_t lane = 0; lane < kWidth<Vector>; ++lane) {
    list[count] = first + lane;
    count += x[lane] > limit;
  }
  return count;
}

// For -87 <= x <= 0.
inline Floats exp(Floats x) {
  typedef std::uint32_t Bits __attribute__((vector_size(kVectorBytes)));
  constexpr float kShift = 0x1.8p23f + 127;  // Leaves the biased exponent in the low bits.
  const Floats shifted = x * float(1 / kLog2) + kShift, exponent = shifted - kShift;
  const Floats r = (x - exponent * 0x1.62e4p-1f) - exponent * float(kLog2 - 0x1.62e4p-1);
  const Floats r2 = r * r;
  const Floats high = (1.f / 24 + r * (1.f / 120)) + r2 * (1.f / 720 + r * (1.f / 5040));
  return ((1 + r) + r2 * ((.5f + r * (1.f / 6)) + r2 * high)) * Floats(Bits(shifted) << 23);
}

// log(1 + x) = 2 atanh(x / (2 + x)), for 0 <= x <= 1.
template <class Real>
inline Lanes<Real> log_one_plus(Lanes<Real> x) {
  const Lanes<Real> s = x / (2 + x), s2 = s * s;
  Lanes<Real> series{};
#pragma GCC unroll 16
  for (int term = 2 * sizeof(Real) - 1; term >= 0; --term)
    series = series * s2 + Real(2) / Real(2 * term + 1);
  return s * series;
}

IMBSTATS_SIMD_END
