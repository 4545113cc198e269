#include <algorithm>
#include <cstring>

#include "cpu_device/exec/attempt.hpp"
#include "cpu_device/exec/handlers.hpp"
#include "cpu_device/exec/services.hpp"

namespace warpgrade::cpu_device {
namespace {

void pass_values(Region& local, u32 to_frame, const std::vector<FrameSlot>& to, u32 from_frame,
                 const std::vector<FrameSlot>& from) {
  for (std::size_t i = 0; i < std::min(to.size(), from.size()); ++i) {
    const u32 bytes = std::min(to[i].bytes, from[i].bytes);
    std::memcpy(local.data + to_frame + to[i].offset, local.data + from_frame + from[i].offset, bytes);
    mark_written(local, to_frame + to[i].offset, bytes);
  }
}

// Its arrays and a return address. Only a function that calls itself counts: the driver provides for the
// others.
u32 least_frame_of(const Kernel& kernel, const CallSite& site, u32 callee) {
  return callee == site.caller ? kernel.functions[callee].array_bytes + sizeof(u64) : 0;
}

u32 callee_of(Warp& warp, const Op& op, u32 lane) {
  const std::vector<DeviceFunction>& functions = warp.block->kernel.functions;
  if (const std::optional<u32> callee = op.info->call->callee) return *callee;
  const auto found = std::ranges::find(functions.begin() + 1, functions.end(),
                                       warp.read(op.info->arguments[1], lane), &DeviceFunction::address);
  if (found == functions.end()) {
    halt(warp, op, lane, Fault::illegal_address, FindingKind::crash,
         "the kernel called a function pointer that does not point to a device function",
         "The address of a device function, or an object with virtual functions, must be made in device "
         "code.");
  }
  return found - functions.begin();
}

}  // namespace

u32 frame_of(const Warp& warp, u32 lane) {
  const Block& block = *warp.block;
  return (warp.first_thread + lane) * block.local_stride + warp.rows[block.kernel.frame_row][lane] -
         address_map::frame_base;
}

// A lane's stack holds the caller's registers, which a recursive call would overwrite, and where to return.
void call_function(Warp& warp, Path path) {
  Block& block = *warp.block;
  const Kernel& kernel = block.kernel;
  const BasicBlock& basic_block = kernel.basic_blocks[path.basic_block];
  const Op& op = block.program.ops[basic_block.first + basic_block.straight];
  const CallSite& site = *op.info->call;
  const DeviceFunction& caller = kernel.functions[site.caller];
  for (const u32 lane : Lanes(path.lanes)) {
    const u32 callee_index = callee_of(warp, op, lane);
    const DeviceFunction& callee = kernel.functions[callee_index];
    const u32 caller_frame = frame_of(warp, lane);
    u32& frame = warp.rows[kernel.frame_row][lane];
    frame += caller.frame_bytes;

    warp.stack_bytes[lane] += least_frame_of(kernel, site, callee_index);
    if (frame - address_map::frame_base + callee.frame_bytes > block.local.size ||
        warp.stack_bytes[lane] > block.attempt.environment.limits.stack_bytes) {
      halt(warp, op, lane, Fault::illegal_address, FindingKind::crash, "the stack overflowed",
           "A thread's stack is small: end the recursion sooner, use a loop, or raise cudaLimitStackSize "
           "with cudaDeviceSetLimit.");
    }
    pass_values(block.local, frame_of(warp, lane), callee.parameters, caller_frame, site.arguments);
    std::vector<u32>& stack = warp.call_stacks[lane];
    for (u32 row = caller.first_row; site.caller != 0 && row < caller.end_row; ++row)
      stack.push_back(warp.rows[row][lane]);
    stack.insert(stack.end(), {callee_index, path.basic_block});
    warp.make_ready({callee.entry, Mask{1} << lane});
  }
}

void return_from_function(Warp& warp, Path path) {
  Block& block = *warp.block;
  const Kernel& kernel = block.kernel;
  for (const u32 lane : Lanes(path.lanes)) {
    std::vector<u32>& stack = warp.call_stacks[lane];
    const auto pop = [&] {
      const u32 top = stack.back();
      stack.pop_back();
      return top;
    };
    const BasicBlock& basic_block = kernel.basic_blocks[pop()];
    const u32 callee_index = pop();
    const DeviceFunction& callee = kernel.functions[callee_index];
    const CallSite& site = *kernel.instructions[basic_block.first + basic_block.straight].call;
    const DeviceFunction& caller = kernel.functions[site.caller];
    for (u32 row = caller.end_row; site.caller != 0 && row-- > caller.first_row;)
      warp.rows[row][lane] = pop();
    warp.stack_bytes[lane] -= least_frame_of(kernel, site, callee_index);
    const u32 callee_frame = frame_of(warp, lane);
    warp.rows[kernel.frame_row][lane] -= caller.frame_bytes;
    pass_values(block.local, frame_of(warp, lane), site.results, callee_frame, callee.results);
    warp.make_ready({basic_block.next, Mask{1} << lane});
  }
}

}  // namespace warpgrade::cpu_device
