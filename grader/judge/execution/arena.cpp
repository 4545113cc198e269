#include "judge/execution/arena.hpp"

#include <cstring>

#include "common/channels.hpp"
#include "harness/pages.hpp"
#include "judge/values/arrays.hpp"
#include "judge/values/parallel.hpp"

namespace warpgrade::judge {
namespace {

std::size_t rounded_up(std::size_t bytes, std::size_t unit) { return (bytes + unit - 1) / unit * unit; }

// Places a buffer so that it ends at its guard, as nearly as malloc's alignment allows.
void place(harness::Slot& slot, std::size_t bytes, std::size_t& used) {
  slot.bytes = bytes;
  slot.guard_offset = used + rounded_up(bytes, harness::guard_bytes);
  slot.offset = slot.guard_offset - rounded_up(bytes, 16);
  used = slot.guard_offset + harness::guard_bytes;
}

}  // namespace

// Untouched pages cost nothing, and with room to spare all of a task's cases fit one process.
Arena::Arena(std::size_t least_bytes) {
  constexpr std::size_t usual_bytes = 256 << 20;
  const std::size_t bytes = std::max(least_bytes, usual_bytes);
  file_ = shareable_memory("arena", bytes);
  memory_ = Memory(bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get());
}

std::size_t Arena::bytes_for(const Task& task, const Scalars& scalars) {
  std::size_t used = 0;
  harness::Slot slot{};
  for (const Argument& argument : task.arguments) {
    if (argument.is_buffer()) place(slot, argument.buffer_bytes(scalars), used);
  }
  return used;
}

harness::StepRequest Arena::lay_out(const Task& task, const Scalars& scalars, bool timed) {
  harness::StepRequest request{.timed = timed,
                               .calls_main = task.is_program,
                               .has_timed_part = task.has_timed_part,
                               .transfers_are_free = task.has_free_transfers(),
                               .count = task.arguments.size()};
  std::size_t used = 0;
  for (std::size_t index = 0; index < task.arguments.size(); ++index) {
    const Argument& argument = task.arguments[index];
    harness::Slot& slot = request.slots[index];
    argument.name.copy(slot.name, sizeof slot.name - 1);
    if (!argument.is_buffer()) {
      if (scalars.contains(argument.name)) store_value(argument.type, scalars.at(argument.name), slot.scalar);
      continue;
    }
    place(slot, argument.buffer_bytes(scalars), used);
    slot.place = argument.on_device ? harness::Place::device : harness::Place::host;
    slot.upload = argument.is_read();
    slot.download = argument.is_compared() || (argument.must_not_change() && !timed);
  }
  return request;
}

void Arena::provide_pages(const harness::StepRequest& layout) {
  const std::size_t used = std::ranges::max(layout.slots, {}, &harness::Slot::guard_offset).guard_offset;
  if (used <= provided_bytes_) return;
  harness::map_pages(memory_.data() + provided_bytes_, used - provided_bytes_);
  provided_bytes_ = used;
}

void Arena::load(const harness::StepRequest& layout, const Inputs& inputs, unsigned threads) {
  for (std::size_t index = 0; index < layout.count; ++index) {
    const harness::Slot& slot = layout.slots[index];
    if (!slot.upload && slot.place != harness::Place::host) continue;
    const Memory& values = inputs.buffers[index];
    copy_in_parallel(memory_.data() + slot.offset, values.data(), values.size(), threads);
    std::memset(memory_.data() + slot.offset + values.size(), harness::poison_byte,
                slot.bytes - values.size());
  }
}

Outputs Arena::outputs(const harness::StepRequest& layout) const {
  Outputs found;
  for (std::size_t index = 0; index < layout.count; ++index) {
    found.push_back(memory_.data() + layout.slots[index].offset);
  }
  return found;
}

}  // namespace warpgrade::judge
