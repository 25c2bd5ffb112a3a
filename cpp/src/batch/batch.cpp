#include "batch/batch.hpp"

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <string>

#include "runtime/cancel.hpp"
#include "runtime/parallel.hpp"

namespace imbstats {
namespace {

constexpr std::size_t kBlockRows = 1 << 16, kFirstGridRows = 1 << 12;
constexpr std::size_t kMostRemembered = 1 << 20;  // About 80 MB. Then the memo starts afresh.
constexpr double kMostGridCells = 1 << 20;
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

// Out of every range if the count is negative, fractional or NaN.
std::uint64_t as_index(std::int64_t count) { return count; }
std::uint64_t as_index(double count) {
  const double shifted = count + 0x1p52;  // Leaves a whole number in the low bits.
  std::uint64_t bits;
  std::memcpy(&bits, &shifted, sizeof bits);
  return shifted - 0x1p52 == count ? bits - 0x4330000000000000 : UINT64_MAX;
}

// Bit for bit, which serves integers and doubles alike.
bool is_constant(const Column& column, std::size_t first, std::size_t last) {
  if (column.stride == 0) return true;
  if (column.stride == 8)
    return std::memcmp(column.at(first), column.at(first + 1), 8 * (last - first - 1)) == 0;
  for (std::size_t row = first + 1; row < last; ++row)
    if (std::memcmp(column.at(row), column.at(first), 8) != 0) return false;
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
  for (std::size_t first = 0; first < count; first += kBlockRows, poll()) {
    const std::size_t last = std::min(first + kBlockRows, count);
    if (memo_.problems.size() + kBlockRows > kMostRemembered) memo_.clear();
    memo_.make_room(last - first);
    if (!prepare_grids(columns, first, last)) {
      run_hashed(columns, first, last, outputs);
      continue;
    }
    for (const Output& output : outputs)
      if (columns[0].is_integer)
        run_in_grid<std::int64_t>(columns, first, last, output);
      else
        run_in_grid<double>(columns, first, last, output);
  }
}

Memo::Slot Batch::slot_of(const Columns& columns, std::size_t index) {
  const Row row = row_of(columns, index);
  const bool valid = on_invalid_ == OnInvalid::raise ? is_present(task_, row, index)
                                                     : check(task_, row).status == Verdict::valid;
  return valid ? memo_.find_or_add(Problem::of(row)) : Memo::kNone;
}

void Batch::run_hashed(const Columns& columns, std::size_t first, std::size_t last,
                       const std::vector<Output>& outputs) {
  slots_.resize(last - first);
  for (std::size_t row = first; row < last; ++row) slots_[row - first] = slot_of(columns, row);
  solve_new_problems();
  for (const Output& output : outputs)
    for (std::size_t row = first; row < last; ++row)
      output[row] = memo_.values[slots_[row - first]][output.value];
}

// Rows that share a small design find their values by position, with no hashing.
bool Batch::prepare_grids(const Columns& columns, std::size_t first, std::size_t last) {
  if (columns[0].is_integer != columns[2].is_integer) return false;
  Row design{};
  for (const int i : kDesignArguments) {
    if (!is_constant(columns[i], first, last)) return false;
    design[i] = columns[i][first];
  }
  if (check(task_, design).status != Verdict::valid) return false;
  if (design == grid_design_) return true;
  if ((design[1] + 1) * (design[3] + 1) > std::min(kMostGridCells, 16.0 * (last - first)))
    return false;
  for (auto& grid : grids_) grid.clear();
  grid_design_ = design;
  return true;
}

template <class Count>
void Batch::run_in_grid(const Columns& columns, std::size_t first, std::size_t last,
                        const Output& output) {
  const std::uint64_t height = std::uint64_t(grid_design_[1]) + 1,
                      width = std::uint64_t(grid_design_[3]) + 1;
  std::vector<double>& cells = grids_[output.value];
  // An empty grid misses every row, so it learns from a few before it meets the rest.
  const std::size_t middle = cells.empty() ? std::min(first + kFirstGridRows, last) : last;
  cells.resize(1 + height * width, NAN);

  const Column tps = columns[0], tns = columns[2];
  const Output out = output;
  double* const grid = cells.data();
  misses_.clear();
  for (std::size_t row = first; row < middle; ++row) {
    std::uint64_t cell = 0;
    for (; row < middle; ++row) {  // Free of calls, so that all of it stays in registers.
      const std::uint64_t tp = as_index(tps.get<Count>(row)), tn = as_index(tns.get<Count>(row));
      cell = 0;
      if (tp >= height || tn >= width) break;
      cell = 1 + tp * width + tn;
      if (std::isnan(grid[cell])) break;
      out[row] = grid[cell];
    }
    if (row < middle) misses_.push_back({row, std::uint32_t(cell), slot_of(columns, row)});
  }
  solve_new_problems();
  for (const Miss& miss : misses_)
    out[miss.row] = grid[miss.cell] = memo_.values[miss.slot][out.value];
  if (middle < last) run_in_grid<Count>(columns, middle, last, output);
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
