// The distinct problems of a batch, numbered in the order in which they were met.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <vector>

#include "batch/task.hpp"

namespace imbstats {

// A valid row, packed.
struct Problem {
  std::int32_t tp, n_pos, tn, n_neg;
  double first, second;

  static Problem of(const Row& row) {
    const auto whole = [&](int i) { return static_cast<std::int32_t>(row[i]); };
    return {whole(0), whole(1), whole(2), whole(3), row[4], row[5]};
  }

  Row row() const { return {double(tp), double(n_pos), double(tn), double(n_neg), first, second}; }
};

class Memo {
 public:
  using Slot = std::uint32_t;
  static constexpr Slot kNone = 0;  // Its values are NaN, for missing rows.

  explicit Memo(bool by_score) : by_score_(by_score) { clear(); }

  void clear() {
    problems.assign(1, Problem{});
    values.assign(1, Values{NAN, NAN, NAN, NAN});
    buckets_.assign(64, Bucket{});
  }

  // Pages that stay untouched cost nothing, while growing step by step touches twice as many.
  void make_room(std::size_t more) {
    if (problems.size() + more > problems.capacity())
      problems.reserve(std::max(problems.size() + more, 2 * problems.capacity()));
  }

  // The slot of `problem` or of an equivalent one. A new problem goes to the end.
  Slot find_or_add(const Problem& problem) {
    const std::uint32_t code = hash(problem);
    Bucket* bucket = probe(code, [&](Slot slot) { return equivalent(problems[slot], problem); });
    if (bucket->slot != kNone) return bucket->slot;
    const Slot slot = static_cast<Slot>(problems.size());
    problems.push_back(problem);
    *bucket = {code, slot};
    if (2 * problems.size() > buckets_.size()) grow();
    return slot;
  }

  std::vector<Problem> problems;
  std::vector<Values> values;  // Of the problems solved so far.

 private:
  struct Bucket {
    std::uint32_t code = 0;
    Slot slot = kNone;
  };

  std::int64_t outcome_key(const Problem& p) const {
    return std::int64_t(p.tp) * (by_score_ ? p.n_neg : p.n_neg + 1) +
           std::int64_t(p.tn) * (by_score_ ? p.n_pos : 1);
  }

  bool equivalent(const Problem& x, const Problem& y) const {
    return x.n_pos == y.n_pos && x.n_neg == y.n_neg && x.first == y.first && x.second == y.second &&
           outcome_key(x) == outcome_key(y);
  }

  std::uint32_t hash(const Problem& p) const {
    std::uint64_t words[4] = {std::uint64_t(outcome_key(p)),
                              std::uint64_t(p.n_pos) << 32 | p.n_neg};
    std::memcpy(words + 2, &p.first, 8);
    std::memcpy(words + 3, &p.second, 8);
    const std::uint64_t mixed = words[0] * 0x9e3779b97f4a7c15 + words[1] * 0xc2b2ae3d27d4eb4f +
                                (words[2] ^ words[2] >> 32) * 0x165667b19e3779f9 +
                                (words[3] ^ words[3] >> 32) * 0xd6e8feb86659fd93;
    return static_cast<std::uint32_t>((mixed ^ mixed >> 32) * 0x9e3779b97f4a7c15 >> 32);
  }

  template <class Matches>
  Bucket* probe(std::uint32_t code, const Matches& matches) {
    for (std::size_t i = code;; ++i) {
      Bucket* bucket = &buckets_[i & (buckets_.size() - 1)];
      if (bucket->slot == kNone || (bucket->code == code && matches(bucket->slot))) return bucket;
    }
  }

  void grow() {
    std::vector<Bucket> old(buckets_.size() * (buckets_.size() < 1 << 15 ? 8 : 2));
    old.swap(buckets_);
    for (const Bucket& bucket : old)
      if (bucket.slot != kNone) *probe(bucket.code, [](Slot) { return false; }) = bucket;
  }

  bool by_score_;
  std::vector<Bucket> buckets_;
};

}  // namespace imbstats
