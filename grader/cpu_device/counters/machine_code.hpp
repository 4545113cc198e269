#pragma once

#include <vector>

#include "cpu_device/client/profile.hpp"
#include "cpu_device/ir/kernel.hpp"

// What ptxas does to a kernel's PTX, as far as it matters for speed.
namespace warpgrade::cpu_device {

// ptxas joins accesses to neighbouring words of shared memory where it can prove their alignment.
struct JoinedAccess {
  u32 leader = 0;  // The first instruction of the group, which makes the request for all.
  u32 bytes = 0;   // Of the joined access; 0 if there is none.
};

// ptxas unrolls a loop of one basic block that was too long for nvcc to unroll, but is not much longer. It
// then joins the shared loads of neighbouring iterations too. One for each instruction.
std::vector<bool> loads_unrolled_by_ptxas(const Kernel& kernel);

// One for each instruction.
std::vector<JoinedAccess> join_shared_accesses(const Kernel& kernel);

// Sets `inputs`, `ends_stretch`, `block_axes` and `batches_in_flight`. `executed` holds each profile's index
// into the kernel's instructions.
void add_dependencies(const Kernel& kernel, const std::vector<u32>& executed,
                      std::vector<InstructionProfile>& profiles);

}  // namespace warpgrade::cpu_device
