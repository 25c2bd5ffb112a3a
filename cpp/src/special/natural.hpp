// Large natural numbers, with just the arithmetic that deciding ties needs.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

namespace imbstats {

class Natural {
 public:
  static constexpr std::size_t kExact = SIZE_MAX;

  // One. Only the leading `precision` 64-bit digits of a result are kept.
  explicit Natural(std::size_t precision = kExact) : precision_(precision) {}

  // `factor` must not be zero.
  Natural& operator*=(std::uint64_t factor) {
    Wide carry = 0;
    for (auto& digit : digits_) {
      carry += Wide(digit) * factor;
      digit = static_cast<std::uint64_t>(carry);
      carry >>= 64;
    }
    finish(carry);
    return *this;
  }

  // Adds `other`, moved down by `places` digits.
  void add(const Natural& other, std::int64_t places = 0) {
    const std::int64_t other_lowest = other.lowest_ - places;
    if (other_lowest < lowest_) digits_.insert(digits_.begin(), lowest_ - other_lowest, 0);
    lowest_ = std::min(lowest_, other_lowest);
    digits_.resize(std::max(top(), other.top() - places) - lowest_);
    Wide carry = 0;
    for (std::int64_t place = lowest_; place < top(); ++place) {
      carry += Wide(digit(place)) + other.digit(place + places);
      digits_[place - lowest_] = static_cast<std::uint64_t>(carry);
      carry >>= 64;
    }
    finish(carry);
  }

  // -1, 0 or 1 as x is below, equal to or above y.
  friend int compare(const Natural& x, const Natural& y) {
    const std::int64_t lowest = std::min(x.lowest_, y.lowest_);
    for (std::int64_t place = std::max(x.top(), y.top()); place-- > lowest;)
      if (x.digit(place) != y.digit(place)) return x.digit(place) < y.digit(place) ? -1 : 1;
    return 0;
  }

 private:
  using Wide = __uint128_t;

  std::int64_t top() const { return lowest_ + static_cast<std::int64_t>(digits_.size()); }

  std::uint64_t digit(std::int64_t place) const {
    return place >= lowest_ && place < top() ? digits_[place - lowest_] : 0;
  }

  void finish(Wide carry) {
    if (carry) digits_.push_back(static_cast<std::uint64_t>(carry));
    if (digits_.size() <= precision_) return;
    const std::size_t dropped = digits_.size() - precision_;
    digits_.erase(digits_.begin(), digits_.begin() + dropped);
    lowest_ += dropped;
  }

  std::size_t precision_;
  std::vector<std::uint64_t> digits_{1};  // Least significant first.
  std::int64_t lowest_ = 0;               // The place of digits_[0].
};

}  // namespace imbstats
