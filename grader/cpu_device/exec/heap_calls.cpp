// The device's malloc and free.
#include <cstring>

#include "cpu_device/exec/attempt.hpp"
#include "cpu_device/exec/handlers.hpp"
#include "cpu_device/exec/services.hpp"
#include "cpu_device/isa/families.hpp"

namespace warpgrade::cpu_device {
namespace {

// The only 64-bit argument or result of malloc or free.
std::byte* slot_bytes(Warp& warp, u32 lane, const std::vector<FrameSlot>& slots) {
  require_form(slots.size() == 1 && slots[0].bytes == sizeof(u64));
  const u32 offset = frame_of(warp, lane) + slots[0].offset;
  mark_written(warp.block->local, offset, sizeof(u64));
  return warp.block->local.data + offset;
}

u64 heap_argument(Warp& warp, const Op& op, u32 lane) {
  u64 value = 0;
  std::memcpy(&value, slot_bytes(warp, lane, op.info->call->arguments), sizeof value);
  return value;
}

}  // namespace

void call_malloc(Warp& warp, const Op& op) {
  for (const u32 lane : Lanes(warp.active)) {
    const u64 address = warp.block->worker.attempt.heap.allocate(heap_argument(warp, op, lane));
    std::memcpy(slot_bytes(warp, lane, op.info->call->results), &address, sizeof address);
  }
}

void call_free(Warp& warp, const Op& op) {
  for (const u32 lane : Lanes(warp.active)) {
    if (warp.block->worker.attempt.heap.free(heap_argument(warp, op, lane))) continue;
    halt(warp, op, lane, Fault::illegal_address, FindingKind::crash,
         "free() of a pointer that malloc() in a kernel did not return",
         "Free each block once, and memory from cudaMalloc with cudaFree.");
  }
}

}  // namespace warpgrade::cpu_device
