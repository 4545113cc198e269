#include <fmt/format.h>

#include <cstring>

#include "cpu_device/server/calls.hpp"
#include "cpu_device/server/errands.hpp"
#include "cpu_device/server/stream_races.hpp"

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

std::vector<std::byte> packed_rows(const Rows& rows, const PlacedRows& placed) {
  std::vector<std::byte> packed(rows.bytes());
  for_each_piece(rows, placed.offset, [&](u64 offset, u64 done, u64 bytes) {
    std::memcpy(&packed[done], placed.allocation.data + offset, bytes);
  });
  return packed;
}

struct Copy {
  Rows to;
  Rows from;
  Direction direction;
  u64 stream;
  bool asynchronous;  // By its name. Whether it waits depends on the memory too.
  std::string function;
};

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
  throw Refusal{Status::invalid_value, fmt::format("the kind of copy needs a {} in device memory", side),
                "Nothing was copied. The destination comes first, then the source; check the kind, and pass "
                "each pointer without &."};
}

void validate(Session& session, const Copy& copy) {
  if (copy.direction > Direction::inferred)
    throw Refusal{Status::invalid_direction, "there is no such kind of copy"};
  session.stream(copy.stream);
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

const std::pair<const u64, HostBuffer>* host_buffer_at(const Session& session, u64 address) {
  auto buffer = session.host_buffers.upper_bound(address);
  if (buffer == session.host_buffers.begin()) return nullptr;
  --buffer;
  return address - buffer->first <= buffer->second.bytes ? &*buffer : nullptr;
}

void note_host_copy(Session& session, const Exchange& call, const Copy& copy) {
  const bool uploads = copy.to.on_device();
  const Rows& host = uploads ? copy.from : copy.to;
  const auto* buffer = host_buffer_at(session, host.address);
  if (buffer == nullptr || host.empty()) return;
  session.note_transfer({.function = copy.function,
                         .stack = call.stack(),
                         .kind = uploads ? Transfer::upload : Transfer::download,
                         .argument = buffer->second.name,
                         .first = host.address - buffer->first,
                         .bytes = host.extent()},
                        uploads ? copy.to.address : copy.from.address);
}

// A GPU would overrun the buffer unnoticed. Cutting the copy short lets the case be judged to its end.
void hold_to_host_buffer(Session& session, Exchange& call, const Rows& rows, const char* verb) {
  const auto* buffer = host_buffer_at(session, rows.address);
  if (buffer == nullptr) return;
  const auto& [start, known] = *buffer;
  const u64 offset = rows.address - start;
  if (rows.extent() <= known.bytes - offset) return;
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

// A copy or fill. `from` has the address zero for a fill.
struct Move {
  Copy copy;
  std::function<void()> move_bytes;
};

void run_and_note(Session& session, const Move& transfer, Footprint& footprint) {
  const Copy& copy = transfer.copy;
  if (copy.from.on_device()) {
    const PlacedRows from = place(session, copy.from, copy.function, "source");
    for_each_piece(copy.from, from.offset,
                   [&](u64 offset, u64, u64 bytes) { footprint.add_range(from.allocation, offset, bytes); });
  }
  if (!copy.to.on_device()) return transfer.move_bytes();
  const PlacedRows to = place(session, copy.to, copy.function, "destination");
  const std::vector<std::byte> before = packed_rows(copy.to, to);
  transfer.move_bytes();
  for_each_piece(copy.to, to.offset, [&](u64 offset, u64 done, u64 bytes) {
    footprint.add_range(to.allocation, offset, bytes, &before[done]);
  });
}

// Queued work finds its memory again when it runs: it may have been freed in another stream meanwhile.
void run_transfer(Session& session, const Move& transfer) {
  constexpr u64 bytes_per_nanosecond = 100;
  session.nanoseconds += transfer.copy.to.bytes() / bytes_per_nanosecond;
  try {
    StreamRaceCheck races(session);
    races.footprint() != nullptr ? run_and_note(session, transfer, *races.footprint())
                                 : transfer.move_bytes();
    races.finish();
  } catch (const Refusal& refusal) {
    session.report({.kind = FindingKind::use_after_free,
                    .message = refusal.why,
                    .cure = refusal.cure,
                    .host_stack = session.queue.running().stack});
  }
}

enum class Waits : bool { no, yes };

// CUDA's "API synchronization behavior": a copy within the host always waits, and another call that is not
// asynchronous waits when the host can see its memory.
Waits waits_for(const Session& session, const Copy& copy) {
  const auto is_visible = [&](const Rows& side) {
    return side.on_device() && session.memory.find(side.address)->file;
  };
  const auto is_on_host = [&](const Rows& side) {
    return side.address != 0 &&
           (!side.on_device() || session.memory.find(side.address)->kind == Allocation::pinned);
  };
  if (is_on_host(copy.to) && is_on_host(copy.from)) return Waits::yes;
  return Waits{!copy.asynchronous && (is_visible(copy.to) || is_visible(copy.from))};
}

void queue_transfer(Session& session, const Exchange& call, const Move& transfer, Waits waits,
                    u64 staged_bytes = 0) {
  const Copy& copy = transfer.copy;
  Operation operation{.run = [&session, transfer] { run_transfer(session, transfer); },
                      .name = copy.function,
                      .stack = call.stack(),
                      .staged_bytes = staged_bytes};
  for (const Rows& side : {copy.from, copy.to}) {
    if (side.on_device()) operation.pointers.push_back(side.address);
  }
  operation.writes_for_host = copy.to.on_device() && session.memory.find(copy.to.address)->file;
  const u64 ticket = session.submit(copy.stream, std::move(operation));
  if (waits == Waits::yes) session.wait_for(ticket);
}

void copy_within_device(Session& session, const Copy& copy) {
  const PlacedRows to = place(session, copy.to, copy.function, "destination");
  const PlacedRows from = place(session, copy.from, copy.function, "source");
  const bool contiguous = copy.to.contiguous() && copy.from.contiguous();
  for (u64 row = 0; row < (contiguous ? 1 : copy.to.height); ++row) {
    copy_on_device(to.allocation, to.offset + row * copy.to.pitch, from.allocation,
                   from.offset + row * copy.from.pitch, contiguous ? copy.to.bytes() : copy.to.width);
  }
  HostActivity& activity = session.log.activity;
  if (bool(to.allocation.file) != bool(from.allocation.file))
    activity.pinned_bytes_transferred += copy.to.bytes();
  if (!to.allocation.file && !from.allocation.file) activity.bytes_copied_on_device += copy.to.bytes();
}

void store_rows(Session& session, const Copy& copy,
                const std::function<void(std::span<std::byte>, u64)>& source) {
  const PlacedRows to = place(session, copy.to, copy.function, "destination");
  for_each_piece(copy.to, to.offset, [&](u64 offset, u64 done, u64 bytes) {
    source({to.allocation.data + offset, bytes}, done);
    mark_written(to.allocation, offset, bytes);
  });
}

// CUDA stages ordinary host memory before the call returns, so the program may reuse it at once. Even
// cudaMemcpy waits only for the work before it, which only a non-blocking stream can tell.
void upload(Session& session, Exchange& call, const Copy& copy) {
  constexpr u64 largest_staged_copy = 16 << 20;
  constexpr u64 largest_immediate_copy = 64 << 10;  // On an H100, these have arrived when cudaMemcpy returns.
  const bool may_be_overtaken =
      copy.to.bytes() > largest_immediate_copy && session.queue.has_non_blocking_stream();
  if (copy.to.bytes() > largest_staged_copy || waits_for(session, copy) == Waits::yes ||
      !(copy.asynchronous || may_be_overtaken)) {
    const auto receive = [&] {
      store_rows(session, copy, [&](std::span<std::byte> piece, u64) { call.read(piece); });
    };
    return queue_transfer(session, call, {copy, receive}, Waits::yes);
  }
  const auto staged = std::make_shared<std::vector<std::byte>>(copy.to.bytes());
  call.read(*staged);
  if (!copy.asynchronous) session.wait_for(session.submit(copy.stream, {}));
  const auto unstage = [&session, copy, staged] {
    store_rows(session, copy, [&](std::span<std::byte> piece, u64 done) {
      std::memcpy(piece.data(), staged->data() + done, piece.size());
    });
  };
  queue_transfer(session, call, {copy, unstage}, Waits::no, staged->size());
}

// A copy into ordinary host memory waits, even when it is called asynchronous.
void download(Session& session, Exchange& call, const Copy& copy) {
  const auto gather = [&] {
    const PlacedRows from = place(session, copy.from, copy.function, "source");
    call.payload = {from.allocation.data + from.offset, copy.from.bytes()};
    if (!copy.from.contiguous()) call.payload = call.owned_payload = packed_rows(copy.from, from);
  };
  queue_transfer(session, call, {copy, gather}, Waits::yes);
}

// A graph reaches for ordinary host memory each time that it runs.
void capture_host_copy(Session& session, const Exchange& call, const Copy& copy) {
  const auto move_bytes = [&session, copy] {
    const bool uploads = copy.to.on_device();
    const Rows& host = uploads ? copy.from : copy.to;
    const Rows& device = uploads ? copy.to : copy.from;
    const PlacedRows placed = place(session, device, copy.function, uploads ? "destination" : "source");
    for (u64 row = 0; row < host.height; ++row) {
      const u64 offset = placed.offset + row * device.pitch;
      run_errand(session, uploads ? protocol::Errand::read_memory : protocol::Errand::write_memory,
                 {host.address + row * host.pitch, host.width},
                 {placed.allocation.data + offset, host.width});
      if (uploads) mark_written(placed.allocation, offset, host.width);
    }
    session.log.activity.pageable_bytes_transferred += copy.to.bytes();
  };
  queue_transfer(session, call, {copy, move_bytes}, Waits::no);
}

u64 digest_of_source(const Session& session, const Copy& copy) {
  const PlacedRows from = place(session, copy.from, copy.function, "source");
  u64 digest = 0;
  for_each_piece(copy.from, from.offset, [&](u64 offset, u64, u64 bytes) {
    const std::string_view piece(reinterpret_cast<const char*>(from.allocation.data + offset), bytes);
    digest = digest * 31 + std::hash<std::string_view>()(piece);
  });
  return digest;
}

// Whether the source of a queued copy is memory that only host code could change before the copy runs.
bool is_left_to_host(const Session& session, const Copy& copy) {
  const Allocation* source = session.memory.find(copy.from.address);
  const auto is_source = [&](u64 pointer) { return session.memory.find(pointer) == source; };
  const auto may_write_it = [&](const auto& entry) {
    const Operation& earlier = entry.second;
    return earlier.is_host_function ||
           (earlier.writes_for_host && std::ranges::any_of(earlier.pointers, is_source));
  };
  return copy.asynchronous && source->kind == Allocation::pinned && !session.captures.of(copy.stream) &&
         std::ranges::none_of(session.queue.pending(), may_write_it);
}

void copy_between_allocations(Session& session, Exchange& call, const Copy& copy) {
  std::optional<u64> digest;
  if (session.case_options.checks && is_left_to_host(session, copy)) digest = digest_of_source(session, copy);
  const auto move_bytes = [&session, copy, digest] {
    if (digest && *digest != digest_of_source(session, copy)) {
      session.report(
          {.kind = FindingKind::race,
           .message = fmt::format("the pinned source of this {} was overwritten before the copy was "
                                  "waited for",
                                  copy.function),
           .cure = "Wait for the copy's stream or event before reusing its buffer, or use another buffer.",
           .host_stack = session.queue.running().stack});
    }
    copy_within_device(session, copy);
  };
  queue_transfer(session, call, {copy, move_bytes}, waits_for(session, copy));
}

}  // namespace

void check_copy(Session& session, Exchange& call) {
  const Copy copy = copy_in(call);
  note_host_copy(session, call, copy);
  validate(session, copy);
  if (copy.to.empty()) return;
  call.values = {copy.to.width, copy.to.height};
  if (!copy.from.on_device()) hold_to_host_buffer(session, call, copy.from, "reads");
  if (!copy.to.on_device()) hold_to_host_buffer(session, call, copy.to, "writes");
  call.values[2] = session.captures.of(copy.stream) != nullptr;
}

void copy(Session& session, Exchange& call) {
  const Copy copy = copy_in(call);
  validate(session, copy);
  if (copy.to.empty()) return;
  if (!copy.to.on_device() && !copy.from.on_device()) throw ProtocolBroken{};
  if (copy.to.on_device() && copy.from.on_device()) return copy_between_allocations(session, call, copy);
  if (session.captures.of(copy.stream)) return capture_host_copy(session, call, copy);
  session.log.activity.pageable_bytes_transferred += copy.to.bytes();
  copy.to.on_device() ? upload(session, call, copy) : download(session, call, copy);
}

void fill(Session& session, Exchange& call) {
  const Copy copy{.to = {call.argument(0), call.argument(1), call.argument(3), call.argument(4)},
                  .stream = call.argument(5),
                  .asynchronous = call.argument(6) != 0,
                  .function = call.function()};
  if (copy.to.empty()) return;
  session.note_transfer(
      {.function = copy.function, .stack = call.stack(), .kind = Transfer::fill, .bytes = copy.to.extent()},
      copy.to.address);
  if (copy.to.width > copy.to.pitch) throw Refusal{Status::invalid_value, "a row is wider than its pitch"};
  place(session, copy.to, copy.function, "destination");
  const auto set_bytes = [&session, copy, value = static_cast<u8>(call.argument(2))] {
    store_rows(session, copy,
               [&](std::span<std::byte> piece, u64) { std::memset(piece.data(), value, piece.size()); });
    session.log.activity.bytes_copied_on_device += copy.to.bytes();
  };
  queue_transfer(session, call, {copy, set_bytes}, waits_for(session, copy));
}

}  // namespace warpgrade::cpu_device::calls
