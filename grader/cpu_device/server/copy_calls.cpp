// Checks the calls that copy and fill, as CUDA does and against the task's buffers.
#include <fmt/format.h>

#include "cpu_device/server/calls.hpp"
#include "cpu_device/server/copy_queue.hpp"

namespace warpgrade::cpu_device::calls {
namespace {

using protocol::Direction;

Copy copy_in(const Exchange& call) {
  const auto [to, to_pitch, from, from_pitch, width, height, direction, stream, queued, unused] =
      call.arguments();
  return {{to, to_pitch, width, height},
          {from, from_pitch, width, height},
          Direction{direction},
          stream,
          queued != 0,
          call.function()};
}

// CUDA goes by the pointers, and uses the direction only to insist that a side is on the device.
void require_direction(const Copy& copy) {
  const bool on_device = copy.direction == Direction::on_device;
  const char* side = nullptr;
  if ((on_device || copy.direction == Direction::to_host) && !copy.from.on_device()) side = "source";
  if ((on_device || copy.direction == Direction::to_device) && !copy.to.on_device()) side = "destination";
  if (side == nullptr) return;
  throw Refusal{Status::invalid_value, fmt::format("this cudaMemcpyKind needs a {} in device memory", side),
                "Nothing was copied. The destination comes first, then the source; check the kind, and pass "
                "each pointer without &."};
}

void validate(Context& context, const Copy& copy) {
  if (copy.direction > Direction::inferred)
    throw Refusal{Status::invalid_direction, "the direction is not a valid cudaMemcpyKind"};
  context.stream(copy.stream);
  if (copy.to.empty()) return;
  if (copy.to.width > std::min(copy.to.pitch, copy.from.pitch)) {
    throw Refusal{copy.to.height > 1 ? Status::invalid_pitch : Status::invalid_value,
                  fmt::format("a row of {} bytes is wider than its pitch; both are in bytes", copy.to.width)};
  }
  if (copy.to.address == 0 || copy.from.address == 0)
    throw Refusal{Status::invalid_value, "a pointer is null"};
  require_direction(copy);
  if (copy.to.on_device()) place(context, copy.to, copy.function, "destination");
  if (copy.from.on_device()) place(context, copy.from, copy.function, "source");
}

const std::pair<const u64, HostBuffer>* host_buffer_at(const Context& context, u64 address) {
  auto buffer = context.host_buffers.upper_bound(address);
  if (buffer == context.host_buffers.begin()) return nullptr;
  --buffer;
  return address - buffer->first <= buffer->second.bytes ? &*buffer : nullptr;
}

void note_host_copy(Context& context, const Exchange& call, const Copy& copy) {
  const bool uploads = copy.to.on_device();
  const Rows& host = uploads ? copy.from : copy.to;
  const auto* buffer = host_buffer_at(context, host.address);
  if (buffer == nullptr || host.empty()) return;
  context.note_transfer({.function = copy.function,
                         .stack = call.stack(),
                         .kind = uploads ? Transfer::upload : Transfer::download,
                         .argument = buffer->second.name,
                         .first = host.address - buffer->first,
                         .bytes = host.extent()},
                        uploads ? copy.to.address : copy.from.address);
}

void note_copy_of_argument(Context& context, const Exchange& call, const Copy& copy) {
  for (const Rows& side : {copy.from, copy.to}) {
    const Allocation* buffer = context.memory.find(side.address);
    if (buffer == nullptr || !buffer->handed_out || side.empty()) continue;
    context.note_transfer({.function = copy.function,
                           .stack = call.stack(),
                           .kind = Transfer::of_argument,
                           .bytes = side.extent()},
                          side.address);
  }
}

// A GPU would overrun the buffer unnoticed. Cutting the copy short lets the case be judged to its end.
void hold_to_host_buffer(Context& context, Exchange& call, const Rows& rows, const char* verb) {
  const auto* buffer = host_buffer_at(context, rows.address);
  if (buffer == nullptr) return;
  const auto& [start, known] = *buffer;
  const u64 offset = rows.address - start;
  if (rows.extent() <= known.bytes - offset) return;
  context.report(
      {.kind = FindingKind::out_of_bounds,
       .message = fmt::format("{} {} {} bytes from byte {} of {}, which has {} bytes", call.function(), verb,
                              rows.extent(), offset, known.name, known.bytes),
       .cure = "Copy only as much as the buffer holds.",
       .host_stack = call.stack()});
  const u64 room = known.bytes - offset;
  const u64 width = std::min(rows.width, room);
  call.values = {std::min(call.values[0], width), std::min(call.values[1], (room - width) / rows.pitch + 1)};
}

}  // namespace

void check_copy(Context& context, Exchange& call) {
  const Copy copy = copy_in(call);
  note_host_copy(context, call, copy);
  validate(context, copy);
  if (copy.to.empty()) return;
  call.values = {copy.to.width, copy.to.height};
  if (!copy.from.on_device()) hold_to_host_buffer(context, call, copy.from, "reads");
  if (!copy.to.on_device()) hold_to_host_buffer(context, call, copy.to, "writes");
  call.values[2] = context.captures.of(copy.stream) != nullptr;
}

void copy(Context& context, Exchange& call) {
  const Copy copy = copy_in(call);
  validate(context, copy);
  if (copy.to.empty()) return;
  if (!copy.to.on_device() && !copy.from.on_device()) throw ProtocolBroken{};
  note_copy_of_argument(context, call, copy);
  queue_copy(context, call, copy);
}

void fill(Context& context, Exchange& call) {
  const Copy copy{.to = {call.argument(0), call.argument(1), call.argument(3), call.argument(4)},
                  .stream = call.argument(5),
                  .asynchronous = call.argument(6) != 0,
                  .function = call.function()};
  context.note_transfer({.function = copy.function,
                         .stack = call.stack(),
                         .kind = Transfer::fill,
                         .bytes = copy.to.empty() ? 0 : copy.to.extent()},
                        copy.to.address);
  if (copy.to.empty()) return;
  if (copy.to.width > copy.to.pitch) throw Refusal{Status::invalid_value, "a row is wider than its pitch"};
  place(context, copy.to, copy.function, "destination");
  queue_fill(context, call, copy, static_cast<u8>(call.argument(2)));
}

}  // namespace warpgrade::cpu_device::calls
