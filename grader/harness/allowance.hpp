#pragma once

#include <cstddef>
#include <map>
#include <mutex>

namespace warpgrade::harness {

// The device memory that a function may hold on a real GPU, which other submissions share.
class Allowance {
 public:
  // Allocations count from here to end_call(), and stay counted until they are freed.
  void begin_call(std::size_t limit) {
    const std::scoped_lock lock(mutex_);
    limit_ = limit;
    refused_ = false;
  }
  void end_call() {
    const std::scoped_lock lock(mutex_);
    limit_ = 0;
  }

  // The size to ask CUDA for. Past the limit it is one that no GPU has, so the failure is CUDA's own.
  std::size_t admit(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    if (limit_ == 0 || (bytes <= limit_ && held_ <= limit_ - bytes)) return bytes;
    refused_ = true;
    return std::size_t{1} << 50;
  }

  void add(const void* buffer, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    if (limit_ != 0 && buffers_.emplace(buffer, bytes).second) held_ += bytes;
  }
  void remove(const void* buffer) {
    const std::scoped_lock lock(mutex_);
    if (const auto entry = buffers_.extract(buffer)) held_ -= entry.mapped();
  }
  void clear() {
    const std::scoped_lock lock(mutex_);
    buffers_.clear();
    held_ = 0;
  }

  std::size_t held() const { return held_; }
  bool has_refused() const { return refused_; }

 private:
  std::mutex mutex_;
  std::map<const void*, std::size_t> buffers_;
  std::size_t limit_ = 0;
  std::size_t held_ = 0;
  bool refused_ = false;
};

// A function's static initialisers may allocate before ours have run.
inline Allowance& allowance() {
  static auto* const instance = new Allowance;
  return *instance;
}

}  // namespace warpgrade::harness
