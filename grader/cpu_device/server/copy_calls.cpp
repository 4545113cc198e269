#include <fmt/core.h>

#include <cstring>

#include "cpu_device/server/calls.hpp"
#include "cpu_device/server/landmarks.hpp"

namespace warpgrade::cpu_device::calls {
namespace {

using protocol::Direction;

// One side of a copy.
struct Rows {
  u64 address;
  u64 pitch;
  u64 width;
  u64 height;

  bool empty() const { return width == 0 || height == 0; }
  bool on_device() const { return address_map::is_slot(address >> 32); }
  bool contiguous() const { return height == 1 || pitch == width; }
  u64 bytes() const { return width * height; }
  // From the first byte to the last.
  u64 extent() const {
    return static_cast<u64>(std::min<__uint128_t>(__uint128_t{pitch} * (height - 1) + width, UINT64_MAX));
  }
};

struct PlacedRows {
  Allocation& allocation;
  u64 offset;
};

PlacedRows place(const Session& session, const Rows& rows, const std::string& function, const char* side) {
  Allocation* allocation = session.memory.find(rows.address);
  if (allocation == nullptr)
    throw Refusal{Status::invalid_value, fmt::format("the {} is not device memory", side)};
  if (allocation->freed) {
    throw Refusal{Status::invalid_value,
                  fmt::format("the {} of {} is {} that has been freed", side, function,
                              describe_allocation(*allocation)),
                  "Free the memory after its last use.", FindingKind::use_after_free};
  }
  const u64 offset = rows.address - allocation->address;
  if (offset > allocation->size || rows.extent() > allocation->size - offset) {
    throw Refusal{Status::invalid_value,
                  fmt::format("the {} is {}, but the call covers {} bytes from byte {}", side,
                              describe_allocation(*allocation), rows.extent(), static_cast<s64>(offset)),
                  "Nothing was copied. Make the sizes agree; both are in bytes."};
  }
  return {*allocation, offset};
}

// Calls `visit(offset, done, bytes)` for each contiguous piece.
void for_each_piece(const Rows& rows, u64 offset, const std::function<void(u64, u64, u64)>& visit) {
  if (rows.contiguous()) return visit(offset, 0, rows.bytes());
  for (u64 row = 0; row < rows.height; ++row) visit(offset + row * rows.pitch, row * rows.width, rows.width);
}

struct Copy {
  explicit Copy(const Exchange& call)
      : to{call.argument(0), call.argument(1), call.argument(4), call.argument(5)},
        from{call.argument(2), call.argument(3), call.argument(4), call.argument(5)},
        direction{call.argument(6)},
        function(call.function()) {}

  Rows to;
  Rows from;
  Direction direction;
  std::string function;
};

// CUDA goes by the pointers, and uses the direction only to insist that a side is on the device.
void require_direction(const Copy& copy) {
  const bool on_device = copy.direction == Direction::on_device;
  const char* side = nullptr;
  if ((on_device || copy.direction == Direction::to_host) && !copy.from.on_device()) side = "source";
  if ((on_device || copy.direction == Direction::to_device) && !copy.to.on_device()) side = "destination";
  if (side == nullptr) return;
  throw Refusal{Status::invalid_value, fmt::format("the kind of copy needs a {} in device memory", side),
                "Nothing was copied. The destination comes first, then the source; check the kind, and pass "
                "each pointer without &."};
}

void validate(Session& session, const Exchange& call, const Copy& copy) {
  if (copy.direction > Direction::inferred)
    throw Refusal{Status::invalid_direction, "there is no such kind of copy"};
  session.stream(call.argument(7));
  if (copy.to.empty()) return;
  if (copy.to.width > std::min(copy.to.pitch, copy.from.pitch)) {
    throw Refusal{copy.to.height > 1 ? Status::invalid_pitch : Status::invalid_value,
                  fmt::format("a row of {} bytes is wider than its pitch; both are in bytes", copy.to.width)};
  }
  if (copy.to.address == 0 || copy.from.address == 0)
    throw Refusal{Status::invalid_value, "a pointer is null"};
  require_direction(copy);
  if (copy.to.on_device()) place(session, copy.to, copy.function, "destination");
  if (copy.from.on_device()) place(session, copy.from, copy.function, "source");
}

// A GPU would overrun the buffer unnoticed. Cutting the copy short lets the case be judged to its end.
void hold_to_host_buffer(Session& session, Exchange& call, const Rows& rows, const char* verb) {
  auto buffer = session.host_buffers.upper_bound(rows.address);
  if (buffer == session.host_buffers.begin()) return;
  const auto& [start, known] = *--buffer;
  const u64 offset = rows.address - start;
  if (offset > known.bytes || rows.extent() <= known.bytes - offset) return;
  session.report(
      {.kind = FindingKind::out_of_bounds,
       .message = fmt::format("{} {} {} bytes from byte {} of {}, which has {} bytes", call.function(), verb,
                              rows.extent(), offset, known.name, known.bytes),
       .cure = "Copy only as much as the buffer holds.",
       .host_stack = call.stack()});
  const u64 room = known.bytes - offset;
  const u64 width = std::min(rows.width, room);
  call.values = {std::min(call.values[0], width), std::min(call.values[1], (room - width) / rows.pitch + 1)};
}

// Queued work finds its memory again when it runs: it may have been freed in another stream meanwhile.
void queue_transfer(Session& session, const Exchange& call, u64 stream, bool may_stay_queued, u64 bytes,
                    Operation operation) {
  constexpr u64 bytes_per_nanosecond = 100;
  operation.name = "this " + call.function();
  operation.stack = call.stack();
  operation.run = [&session, bytes, stack = call.stack(), transfer = std::move(operation.run)] {
    session.nanoseconds += bytes / bytes_per_nanosecond;
    try {
      transfer();
    } catch (const Refusal& refusal) {
      session.report({.kind = FindingKind::use_after_free,
                      .message = refusal.why,
                      .cure = refusal.cure,
                      .host_stack = stack});
    }
  };
  const u64 ticket = session.queue.enqueue(session.stream(stream), std::move(operation));
  if (!may_stay_queued) session.queue.complete(ticket);
}

bool is_host_visible(const Session& session, const Rows& rows) {
  return bool(session.memory.find(rows.address)->file);
}

void copy_within_device(Session& session, const Copy& copy) {
  const PlacedRows to = place(session, copy.to, copy.function, "destination");
  const PlacedRows from = place(session, copy.from, copy.function, "source");
  const bool contiguous = copy.to.contiguous() && copy.from.contiguous();
  for (u64 row = 0; row < (contiguous ? 1 : copy.to.height); ++row) {
    copy_on_device(to.allocation, to.offset + row * copy.to.pitch, from.allocation,
                   from.offset + row * copy.from.pitch, contiguous ? copy.to.bytes() : copy.to.width);
  }
  if (from.allocation.file)
    look_for_landmarks(session, {from.allocation.data + from.offset,
                                 contiguous ? copy.from.bytes()
                                            : (copy.from.height - 1) * copy.from.pitch + copy.from.width});
  if (bool(to.allocation.file) != bool(from.allocation.file))
    session.record.bytes_transferred += copy.to.bytes();
  if (!to.allocation.file && !from.allocation.file) session.record.bytes_copied_on_device += copy.to.bytes();
}

void store_rows(Session& session, const Copy& copy,
                const std::function<void(std::span<std::byte>, u64)>& source) {
  const PlacedRows to = place(session, copy.to, copy.function, "destination");
  for_each_piece(copy.to, to.offset, [&](u64 offset, u64 done, u64 bytes) {
    source({to.allocation.data + offset, bytes}, done);
    look_for_landmarks(session, {to.allocation.data + offset, bytes});
    mark_written(to.allocation, offset, bytes);
  });
}

// CUDA stages ordinary host memory before the call returns, so the program may reuse it at once.
void upload(Session& session, Exchange& call, const Copy& copy, bool may_stay_queued) {
  constexpr u64 largest_staged_copy = 16 << 20;
  Operation operation{.pointers = {copy.to.address}};
  may_stay_queued = may_stay_queued && copy.to.bytes() <= largest_staged_copy;
  if (may_stay_queued) {
    const auto staged = std::make_shared<std::vector<std::byte>>(copy.to.bytes());
    call.read(*staged);
    operation.staged_bytes = staged->size();
    operation.run = [&session, copy, staged] {
      store_rows(session, copy, [&](std::span<std::byte> piece, u64 done) {
        std::memcpy(piece.data(), staged->data() + done, piece.size());
      });
    };
  } else {
    operation.run = [&] {
      store_rows(session, copy, [&](std::span<std::byte> piece, u64) { call.read(piece); });
    };
  }
  queue_transfer(session, call, call.argument(7), may_stay_queued, copy.to.bytes(), std::move(operation));
}

// A copy into ordinary host memory waits, even when it is called asynchronous.
void download(Session& session, Exchange& call, const Copy& copy) {
  const auto gather = [&] {
    const PlacedRows from = place(session, copy.from, copy.function, "source");
    if (copy.from.contiguous()) {
      call.payload = {from.allocation.data + from.offset, copy.from.bytes()};
      return;
    }
    call.owned_payload.resize(copy.from.bytes());
    for_each_piece(copy.from, from.offset, [&](u64 offset, u64 done, u64 bytes) {
      std::memcpy(call.owned_payload.data() + done, from.allocation.data + offset, bytes);
    });
    call.payload = call.owned_payload;
  };
  queue_transfer(session, call, call.argument(7), false, copy.from.bytes(), {.run = gather});
}

}  // namespace

void check_copy(Session& session, Exchange& call) {
  const Copy copy(call);
  validate(session, call, copy);
  if (copy.to.empty()) return;
  call.values = {copy.to.width, copy.to.height};
  if (!copy.from.on_device()) hold_to_host_buffer(session, call, copy.from, "reads");
  if (!copy.to.on_device()) hold_to_host_buffer(session, call, copy.to, "writes");
}

void copy(Session& session, Exchange& call) {
  const Copy copy(call);
  const bool may_stay_queued = call.argument(8) != 0;
  validate(session, call, copy);
  if (copy.to.empty()) return;
  if (!copy.to.on_device() && !copy.from.on_device()) throw ProtocolBroken{};
  if (copy.to.on_device() != copy.from.on_device()) session.record.bytes_transferred += copy.to.bytes();
  if (!copy.from.on_device()) return upload(session, call, copy, may_stay_queued);
  if (!copy.to.on_device()) return download(session, call, copy);
  queue_transfer(session, call, call.argument(7), may_stay_queued, copy.to.bytes(),
                 {.run = [&session, copy] { copy_within_device(session, copy); },
                  .pointers = {copy.to.address},
                  .writes_for_host = is_host_visible(session, copy.to)});
}

void fill(Session& session, Exchange& call) {
  const Rows rows{call.argument(0), call.argument(1), call.argument(3), call.argument(4)};
  if (rows.empty()) return;
  if (rows.width > rows.pitch) throw Refusal{Status::invalid_value, "a row is wider than its pitch"};
  place(session, rows, call.function(), "destination");
  const auto run = [&session, rows, function = call.function(), value = static_cast<u8>(call.argument(2))] {
    const PlacedRows to = place(session, rows, function, "destination");
    for_each_piece(rows, to.offset, [&](u64 offset, u64 /*done*/, u64 bytes) {
      std::memset(to.allocation.data + offset, value, bytes);
      mark_written(to.allocation, offset, bytes);
    });
    session.record.bytes_copied_on_device += rows.bytes();
  };
  queue_transfer(session, call, call.argument(5), call.argument(6) != 0, rows.bytes(),
                 {.run = run, .pointers = {rows.address}});
}

}  // namespace warpgrade::cpu_device::calls
