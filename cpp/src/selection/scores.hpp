// How well scores rank positives above negatives, with ties treated as scikit-learn treats them.
#pragma once

#include <cstddef>
#include <vector>

namespace imbstats {

enum class Scoring { average_precision, roc_auc };

class RankingScorer {
 public:
  explicit RankingScorer(Scoring scoring) : scoring_(scoring) {}

  // The first `n_pos` scores are the positives', and get sorted. Needs both classes and no NaN.
  double operator()(std::vector<double>& scores, std::size_t n_pos);

 private:
  Scoring scoring_;
  std::vector<std::size_t> reaching_;
};

}  // namespace imbstats
