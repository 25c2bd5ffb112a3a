// Many rows: each distinct problem solved once, on several threads, in bounded memory.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <vector>

#include "batch/check.hpp"
#include "batch/memo.hpp"

namespace imbstats {

// One argument for all rows, as doubles or as 64-bit integers. A stride of 0 repeats one value.
struct Column {
  const void* data;
  std::ptrdiff_t stride;  // In bytes.
  bool is_integer;

  const void* at(std::size_t row) const {
    return static_cast<const char*>(data) + std::ptrdiff_t(row) * stride;
  }

  template <class T>
  T get(std::size_t row) const {
    return *static_cast<const T*>(at(row));
  }

  double operator[](std::size_t row) const {
    return is_integer ? double(get<std::int64_t>(row)) : get<double>(row);
  }
};

using Columns = std::array<Column, kArguments>;

// Where one of a task's values goes.
struct Output {
  int value;
  double* data;
  std::ptrdiff_t stride;  // In doubles.

  double& operator[](std::size_t row) const { return data[std::ptrdiff_t(row) * stride]; }
};

struct InvalidRow : std::invalid_argument {
  InvalidRow(const Task& task, const Verdict& fault, std::size_t row_number, double bad_value);

  Verdict verdict;
  std::size_t row;
  double value;
};

// Throws InvalidRow for the first row that is invalid.
void check_rows(const Task& task, const Columns& columns, std::size_t count);

// Throws InvalidRow if the row is invalid, and gives NaN if it is missing.
Values solve_row(const Task& task, const Row& row);

enum class OnInvalid { raise, nan };

// Remembers what it solved from one run() to the next. Not for use by two threads at once.
class Batch {
 public:
  Batch(const Task& task, int workers, OnInvalid on_invalid = OnInvalid::raise)
      : task_(task),
        workers_(workers),
        on_invalid_(on_invalid),
        memo_(depends_on_score_alone(task)) {}

  // If it throws InvalidRow, earlier rows may have been written.
  void run(const Columns& columns, std::size_t count, const std::vector<Output>& outputs);

 private:
  // A row that the grid could not answer. Cell 0 takes those that have no place in it.
  struct Miss {
    std::size_t row;
    std::uint32_t cell;
    Memo::Slot slot;
  };

  Memo::Slot slot_of(const Columns& columns, std::size_t row);
  void run_hashed(const Columns& columns, std::size_t first, std::size_t last,
                  const std::vector<Output>& outputs);
  bool prepare_grids(const Columns& columns, std::size_t first, std::size_t last);
  template <class Count>
  void run_in_grid(const Columns& columns, std::size_t first, std::size_t last,
                   const Output& output);
  void solve_new_problems();

  Task task_;
  int workers_;
  OnInvalid on_invalid_;
  Memo memo_;
  std::vector<Memo::Slot> slots_;
  std::vector<Miss> misses_;
  // For one design, each value of every outcome by [tp][tn], from cell 1 on; NaN until it is known.
  std::array<std::vector<double>, std::tuple_size_v<Values>> grids_;
  Row grid_design_{};
};

}  // namespace imbstats
