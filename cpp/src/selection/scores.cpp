#include "selection/scores.hpp"

#include <algorithm>
#include <functional>

namespace imbstats {
namespace {

// How many of the first `size` > 0 decreasing values come before `score`. It does not branch on
// the data, as std::lower_bound does.
template <class Before>
std::size_t rank(const double* values, std::size_t size, double score, Before before) {
  std::size_t first = 0;
  for (; size > 1; size -= size / 2) first += before(values[first + size / 2], score) * (size / 2);
  return first + before(values[first], score);
}

}  // namespace

double RankingScorer::operator()(std::vector<double>& scores, std::size_t n_pos) {
  std::sort(scores.begin(), scores.begin() + n_pos, std::greater<>());
  const double* positives = scores.data();

  if (scoring_ == Scoring::roc_auc) {
    std::size_t half_wins = 0;
    for (std::size_t i = n_pos; i < scores.size(); ++i)
      half_wins += rank(positives, n_pos, scores[i], std::greater<>()) +
                   rank(positives, n_pos, scores[i], std::greater_equal<>());
    return half_wins / (2.0 * n_pos * (scores.size() - n_pos));
  }

  // At k, the negatives that reach positive k and none above it.
  reaching_.assign(n_pos, 0);
  for (std::size_t i = n_pos; i < scores.size(); ++i)
    if (scores[i] >= positives[n_pos - 1])
      ++reaching_[rank(positives, n_pos, scores[i], std::greater<>())];
  double sum = 0;
  for (std::size_t tp = 0, fp = 0; tp < n_pos;) {
    const std::size_t first = tp;
    fp += reaching_[first];
    while (++tp < n_pos && positives[tp] == positives[first]) {
    }
    sum += double(tp - first) * tp / (tp + fp);
  }
  return sum / n_pos;
}

}  // namespace imbstats
