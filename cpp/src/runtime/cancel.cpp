#include "runtime/cancel.hpp"

#include <utility>

namespace imbstats {
namespace {

constexpr std::chrono::milliseconds kCheckInterval{20};
thread_local CancelScope* current_scope = nullptr;

}  // namespace

CancelScope::CancelScope(std::function<void()> check)
    : check_(std::move(check)), outer_(std::exchange(current_scope, this)) {}

CancelScope::~CancelScope() { current_scope = outer_; }

void poll() {
  for (CancelScope* scope = current_scope; scope; scope = scope->outer_) {
    const auto now = std::chrono::steady_clock::now();
    if (now < scope->next_check_) continue;
    scope->next_check_ = now + kCheckInterval;
    scope->check_();
  }
}

}  // namespace imbstats
