#pragma once

#include <memory>
#include <span>

#include "cpu_device/ir/lanes.hpp"

namespace warpgrade::cpu_device::jit {

// Their patterns, of two bits each, fill one word.
inline constexpr u32 most_streams = 16;

// A lane reads a stream at its base plus that lane's word in the stream's row.
struct StreamBases {
  std::array<u64, most_streams> bases;
  std::array<s64, most_streams> steps;  // A loop's code adds them to the bases.
};

// Machine code for one whole warp, in pages that are never writable and executable at once.
class Code {
 public:
  using Function = void (*)(Row* rows, StreamBases* streams);

  Code() = default;
  // Empty if the system refuses.
  Code(std::span<const u8> bytes, std::size_t entry);

  Function function() const { return function_; }

 private:
  std::shared_ptr<void> pages_;
  Function function_ = nullptr;
};

}  // namespace warpgrade::cpu_device::jit
