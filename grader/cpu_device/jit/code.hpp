#pragma once

#include <memory>
#include <span>

#include "cpu_device/ir/lanes.hpp"

namespace warpgrade::cpu_device::jit {

// Their patterns, of four bits each, fill one word.
inline constexpr u32 most_streams = 16;

// A lane reads a stream at its base plus that lane's word in the stream's row.
struct StreamBases {
  std::array<u64, most_streams> bases;
  std::array<s64, most_streams> steps;  // A loop's code adds them to the bases.
};

// Machine code for whole warps, in pages that are never writable and executable at once.
class Code {
 public:
  using Function = void (*)(Row* rows, StreamBases* streams);
  // Code without streams takes one warp or more, whose rows are `stride` bytes apart.
  using OnWarps = void (*)(Row* rows, std::size_t stride, std::size_t warps);

  Code() = default;
  // Empty if the system refuses.
  Code(std::span<const u8> bytes, std::size_t entry);

  template <class Signature>
  Signature as() const {
    return reinterpret_cast<Signature>(entry_);
  }

 private:
  std::shared_ptr<void> pages_;
  void* entry_ = nullptr;
};

}  // namespace warpgrade::cpu_device::jit
