// Stopping long computations. Kernels call poll(); whoever started them decides when to stop.
#pragma once

#include <chrono>
#include <functional>

namespace imbstats {

// While it lives, poll() on this thread runs `check`. parallel_for stops its workers in turn.
class CancelScope {
 public:
  // `check` runs at most every 20 ms, and cancels by throwing.
  explicit CancelScope(std::function<void()> check);
  ~CancelScope();
  CancelScope(const CancelScope&) = delete;
  CancelScope& operator=(const CancelScope&) = delete;

 private:
  friend void poll();
  std::function<void()> check_;
  std::chrono::steady_clock::time_point next_check_;
  CancelScope* outer_;
};

// Throws if the computation is to stop. Costs a clock reading: call it every 10 us to 10 ms.
void poll();

}  // namespace imbstats
