#include "batch/batch.hpp"

#include <algorithm>
#include <cstdio>
#include <string>

#include "runtime/cancel.hpp"
#include "runtime/parallel.hpp"

namespace imbstats {
namespace {

constexpr std::size_t kBlockRows = 1 << 16;
constexpr std::size_t kMostRemembered = 1 << 20;  // About 80 MB. Then the memo starts afresh.
constexpr double kMostGridCells = 1 << 22;
constexpr double kNanosecondsPerThread = 2e5, kNanosecondsPerChunk = 2e4;
constexpr int kDesignArguments[] = {1, 3, 4, 5};

Row row_of(const Columns& columns, std::size_t index) {
  Row row;
  for (int i = 0; i < kArguments; ++i) row[i] = columns[i][index];
  return row;
}

bool is_present(const Task& task, const Row& row, std::size_t index) {
  const Verdict verdict = check(task, row);
  if (verdict.status == Verdict::invalid)
    throw InvalidRow(task, verdict, index, row[verdict.argument]);
  return verdict.status == Verdict::valid;
}

bool is_constant(const Column& column, std::size_t first, std::size_t last) {
  for (std::size_t row = first + 1; row < last && column.stride != 0; ++row)
    if (column[row] != column[first]) return false;
  return true;
}

std::string describe(const Task& task, const Verdict& fault, std::size_t row, double value) {
  char text[256];
  std::snprintf(text, sizeof text, "%s %s; got %.15g in row %zu",
                argument_name(task, fault.argument), fault.requirement, value, row);
  return text;
}

}  // namespace

InvalidRow::InvalidRow(const Task& task, const Verdict& fault, std::size_t row_number,
                       double bad_value)
    : std::invalid_argument(describe(task, fault, row_number, bad_value)),
      verdict(fault),
      row(row_number),
      value(bad_value) {}

void check_rows(const Task& task, const Columns& columns, std::size_t count) {
  for (std::size_t row = 0; row < count; ++row) {
    is_present(task, row_of(columns, row), row);
    if (row % kBlockRows == kBlockRows - 1) poll();
  }
}

Values solve_row(const Task& task, const Row& row) {
  return is_present(task, row, 0) ? solve(task, row) : Values{NAN, NAN, NAN, NAN};
}

void Batch::run(const Columns& columns, std::size_t count, const std::vector<Output>& outputs) {
  slots_.resize(std::min(count, kBlockRows));
  for (std::size_t first = 0; first < count; first += kBlockRows, poll()) {
    const std::size_t last = std::min(first + kBlockRows, count);
    if (memo_.problems.size() + kBlockRows > kMostRemembered) {
      memo_.clear();
      grid_design_ = {};
    }

    if (!prepare_grid(columns, first, last))
      for (std::size_t row = first; row < last; ++row) slots_[row - first] = slot_of(columns, row);
    else if (columns[0].is_integer)
      look_up_in_grid<std::int64_t>(columns, first, last);
    else
      look_up_in_grid<double>(columns, first, last);

    solve_new_problems();

    for (const auto [value, data, stride] : outputs) {
      const Values* values = memo_.values.data();
      double* out = data + std::ptrdiff_t(first) * stride;
      for (std::size_t i = 0; i < last - first; ++i)
        out[std::ptrdiff_t(i) * stride] = values[slots_[i]][value];
    }
  }
}

Memo::Slot Batch::slot_of(const Columns& columns, std::size_t index) {
  const Row row = row_of(columns, index);
  const bool valid = on_invalid_ == OnInvalid::raise ? is_present(task_, row, index)
                                                     : check(task_, row).status == Verdict::valid;
  return valid ? memo_.find_or_add(Problem::of(row)) : Memo::kNone;
}

// Rows that share a small design find their slots by position, with no hashing.
bool Batch::prepare_grid(const Columns& columns, std::size_t first, std::size_t last) {
  if (columns[0].is_integer != columns[2].is_integer) return false;
  Row design{};
  for (const int i : kDesignArguments) {
    if (!is_constant(columns[i], first, last)) return false;
    design[i] = columns[i][first];
  }
  if (check(task_, design).status != Verdict::valid) return false;
  if (design == grid_design_) return true;
  const double cells = (design[1] + 1) * (design[3] + 1);
  if (cells > std::min(kMostGridCells, 64.0 * (last - first))) return false;
  grid_.assign(static_cast<std::size_t>(cells), Memo::kNone);
  grid_design_ = design;
  return true;
}

template <class Count>
void Batch::look_up_in_grid(const Columns& columns, std::size_t first, std::size_t last) {
  const Column tps = columns[0], tns = columns[2];
  const Count n_pos = Count(grid_design_[1]), n_neg = Count(grid_design_[3]);
  const std::int64_t width = std::int64_t(n_neg) + 1;
  Memo::Slot *const grid = grid_.data(), *const slots = slots_.data();
  for (std::size_t row = first; row < last; ++row) {
    const Count tp = tps.get<Count>(row), tn = tns.get<Count>(row);
    if (tp >= 0 && tp <= n_pos && tn >= 0 && tn <= n_neg && Count(std::int64_t(tp)) == tp &&
        Count(std::int64_t(tn)) == tn) {
      Memo::Slot& slot = grid[std::int64_t(tp) * width + std::int64_t(tn)];
      if (slot == Memo::kNone) slot = slot_of(columns, row);
      slots[row - first] = slot;
    } else {
      slots[row - first] = slot_of(columns, row);
    }
  }
}

void Batch::solve_new_problems() {
  const std::size_t first = memo_.values.size(), count = memo_.problems.size() - first;
  if (count == 0) return;
  memo_.values.resize(first + count);
  std::vector<std::size_t> chunk_starts;
  double total = 0, chunk_end = 0;
  for (std::size_t slot = first; slot < first + count; ++slot) {
    if (total >= chunk_end) {
      chunk_starts.push_back(slot);
      chunk_end = total + kNanosecondsPerChunk;
    }
    total += cost(task_, memo_.problems[slot].row());
  }
  chunk_starts.push_back(first + count);

  const int worthwhile = static_cast<int>(std::clamp(total / kNanosecondsPerThread, 1.0, 1e4));
  const bool use_all = workers_ == 0 && worthwhile > 1 && worthwhile >= available_cores();
  const int workers = use_all ? 0 : workers_ == 0 ? worthwhile : std::min(workers_, worthwhile);
  parallel_for(chunk_starts.size() - 1, workers, [&](std::size_t chunk, int) {
    for (std::size_t slot = chunk_starts[chunk]; slot < chunk_starts[chunk + 1]; ++slot)
      memo_.values[slot] = solve(task_, memo_.problems[slot].row());
  });
}

}  // namespace imbstats
