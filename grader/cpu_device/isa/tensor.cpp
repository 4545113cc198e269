#include "cpu_device/isa/tensor.hpp"

#include <fmt/core.h>

#include "cpu_device/exec/services.hpp"
#include "cpu_device/isa/tensor_plan.hpp"

namespace warpgrade::cpu_device {

void bind_tensor_instruction(Instruction& instruction) {
  auto plan = std::make_shared<TensorPlan>();
  const bool multiplies = instruction.form.name == "mma" || instruction.form.has("mma");
  (multiplies ? bind_matrix_product : bind_matrix_transfer)(instruction, *plan);
  instruction.tensor = std::move(plan);
}

void require_whole_warp(Warp& warp, const Op& op) {
  if (warp.active == all_lanes) return;
  halt(warp, op, std::countr_zero(warp.active), Fault::trap, FindingKind::barrier_divergence,
       fmt::format("a tensor-core operation needs all 32 threads of a warp, but only {} ran it",
                   std::popcount(warp.active)),
       "Launch whole warps, and branch around the operation only on values that a whole warp shares.");
}

}  // namespace warpgrade::cpu_device
