// Yes/no predictions as bits: example i of a test is bit i % 64 of its word i / 64.
#pragma once

#include <cstddef>
#include <cstdint>

#include "simd/dispatch.hpp"

namespace imbstats {

constexpr std::ptrdiff_t words_for(std::ptrdiff_t examples) { return (examples + 63) / 64; }

// A strided matrix of bytes that are 0 or 1.
struct Flags {
  const std::uint8_t* data;
  std::ptrdiff_t examples, tests, example_stride, test_stride;
};

// Fills words[word * tests + test]. Bits past the last example are zero.
IMBSTATS_DECLARE_SIMD(void pack(const Flags& flags, std::uint64_t* words);)

}  // namespace imbstats
