#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

#include "harness/protocol.hpp"

namespace warpgrade::harness {

// Thrown where a runtime call of the harness's own fails.
struct CudaFailure {
  cudaError_t status;
};

inline void require(cudaError_t status) {
  if (status != cudaSuccess) throw CudaFailure{status};
}

// The function's arguments. While the sizes stay the same, so do the addresses. It lives as long as the
// process.
//
// In a timed call each device buffer has a twin that the function never sees. Values move between the two
// within the step that the judge times, so work done before or after that step cannot reach the result.
class Buffers {
 public:
  Buffers();

  void reserve(const StepRequest& request);
  void prepare(const StepRequest& request);
  void* const* arguments() const { return arguments_; }
  void reveal_inputs() const;
  void seize_outputs() const;
  void collect() const;

 private:
  bool fits(const StepRequest& request) const;
  void release();
  void allocate();
  void guard(const Slot& slot, int protection) const;
  void* staging(std::size_t index) const {
    return twins_[index] != nullptr ? twins_[index] : arguments_[index];
  }

  std::byte* arena_ = nullptr;
  StepRequest layout_{};
  void* arguments_[most_arguments]{};
  void* twins_[most_arguments]{};
  bool pinned_[most_arguments]{};
};

}  // namespace warpgrade::harness
