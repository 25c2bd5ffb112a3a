// An uninitialised array that stays off the heap while it is small.
#pragma once

#include <cstddef>
#include <memory>

namespace imbstats {

template <class T, std::size_t kInline>
class Scratch {
 public:
  Scratch() {}
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  // Room for `size` elements. What it held is lost.
  T* reserve(std::size_t size) {
    if (size <= kInline) return inline_;
    if (size > heap_size_) {
      heap_.reset(new T[size]);
      heap_size_ = size;
    }
    return heap_.get();
  }

 private:
  T inline_[kInline];
  std::unique_ptr<T[]> heap_;
  std::size_t heap_size_ = 0;
};

}  // namespace imbstats
