#include "cpu_device/server/copy_queue.hpp"

#include <fmt/format.h>

#include <cstring>

#include "cpu_device/server/stream_races.hpp"
#include "cpu_device/server/upcalls.hpp"

namespace warpgrade::cpu_device::calls {
namespace {

// A copy or fill. `from` has the address zero for a fill.
struct QueuedCopy {
  Copy copy;
  std::function<void()> move_bytes;
};

void run_and_note(Context& context, const QueuedCopy& transfer, Footprint& footprint) {
  const Copy& copy = transfer.copy;
  if (copy.from.on_device()) {
    const PlacedRows from = place(context, copy.from, copy.function, "source");
    for_each_piece(copy.from, from.offset,
                   [&](u64 offset, u64, u64 bytes) { footprint.add_range(from.allocation, offset, bytes); });
  }
  if (!copy.to.on_device()) return transfer.move_bytes();
  const PlacedRows to = place(context, copy.to, copy.function, "destination");
  const std::vector<std::byte> before = packed_rows(copy.to, to);
  transfer.move_bytes();
  for_each_piece(copy.to, to.offset, [&](u64 offset, u64 done, u64 bytes) {
    footprint.add_range(to.allocation, offset, bytes, &before[done]);
  });
}

// Queued work finds its memory again when it runs: it may have been freed in another stream meanwhile.
void run_transfer(Context& context, const QueuedCopy& transfer) {
  // Only for events, whose times must be plausible and the same on any machine.
  constexpr u64 bytes_per_nanosecond = 100;
  context.nanoseconds += transfer.copy.to.bytes() / bytes_per_nanosecond;
  try {
    StreamRaceCheck races(context);
    races.footprint() != nullptr ? run_and_note(context, transfer, *races.footprint())
                                 : transfer.move_bytes();
    races.finish();
  } catch (const Refusal& refusal) {
    context.report({.kind = FindingKind::use_after_free,
                    .message = refusal.why,
                    .cure = refusal.cure,
                    .host_stack = context.queue.running().stack});
  }
}

enum class Waits : bool { no, yes };

// CUDA's "API synchronization behavior": a copy within the host always waits, and another call that is not
// asynchronous waits when the host can see its memory.
Waits waits_for(const Context& context, const Copy& copy) {
  const auto is_visible = [&](const Rows& side) {
    return side.on_device() && context.memory.find(side.address)->file;
  };
  const auto is_on_host = [&](const Rows& side) {
    return side.address != 0 &&
           (!side.on_device() || context.memory.find(side.address)->kind == Allocation::pinned);
  };
  if (is_on_host(copy.to) && is_on_host(copy.from)) return Waits::yes;
  return Waits{!copy.asynchronous && (is_visible(copy.to) || is_visible(copy.from))};
}

void queue_transfer(Context& context, const Exchange& call, const QueuedCopy& transfer, Waits waits,
                    u64 staged_bytes = 0) {
  const Copy& copy = transfer.copy;
  Operation operation{.run = [&context, transfer] { run_transfer(context, transfer); },
                      .name = copy.function,
                      .stack = call.stack(),
                      .staged_bytes = staged_bytes};
  for (const Rows& side : {copy.from, copy.to}) {
    if (side.on_device()) operation.pointers.push_back(side.address);
  }
  operation.writes_for_host = copy.to.on_device() && context.memory.find(copy.to.address)->file;
  const u64 ticket = context.submit(copy.stream, std::move(operation));
  if (waits == Waits::yes) context.wait_for(ticket);
}

void copy_within_device(Context& context, const Copy& copy) {
  const PlacedRows to = place(context, copy.to, copy.function, "destination");
  const PlacedRows from = place(context, copy.from, copy.function, "source");
  const bool contiguous = copy.to.contiguous() && copy.from.contiguous();
  for (u64 row = 0; row < (contiguous ? 1 : copy.to.height); ++row) {
    copy_on_device(to.allocation, to.offset + row * copy.to.pitch, from.allocation,
                   from.offset + row * copy.from.pitch, contiguous ? copy.to.bytes() : copy.to.width);
  }
  HostActivity& activity = context.log.activity;
  if (bool(to.allocation.file) != bool(from.allocation.file))
    activity.pinned_bytes_transferred += copy.to.bytes();
  if (!to.allocation.file && !from.allocation.file) activity.bytes_copied_on_device += copy.to.bytes();
}

void store_rows(Context& context, const Copy& copy,
                const std::function<void(std::span<std::byte>, u64)>& source) {
  const PlacedRows to = place(context, copy.to, copy.function, "destination");
  for_each_piece(copy.to, to.offset, [&](u64 offset, u64 done, u64 bytes) {
    source({to.allocation.data + offset, bytes}, done);
    mark_written(to.allocation, offset, bytes);
  });
}

// CUDA stages ordinary host memory before the call returns, so the program may reuse it at once. Even
// cudaMemcpy waits only for the work before it, which only a non-blocking stream can tell.
void upload(Context& context, Exchange& call, const Copy& copy) {
  // A larger one runs at once, which spares the device a second copy of the data.
  constexpr u64 largest_staged_copy = 16 << 20;
  constexpr u64 largest_immediate_copy = 64 << 10;  // On an H100, these have arrived when cudaMemcpy returns.
  const bool may_be_overtaken =
      copy.to.bytes() > largest_immediate_copy && context.queue.has_non_blocking_stream();
  if (copy.to.bytes() > largest_staged_copy || waits_for(context, copy) == Waits::yes ||
      !(copy.asynchronous || may_be_overtaken)) {
    const auto receive = [&] {
      store_rows(context, copy, [&](std::span<std::byte> piece, u64) { call.read(piece); });
    };
    return queue_transfer(context, call, {copy, receive}, Waits::yes);
  }
  const auto staged = std::make_shared<std::vector<std::byte>>(copy.to.bytes());
  call.read(*staged);
  if (!copy.asynchronous) context.wait_for(context.submit(copy.stream, {}));
  const auto unstage = [&context, copy, staged] {
    store_rows(context, copy, [&](std::span<std::byte> piece, u64 done) {
      std::memcpy(piece.data(), staged->data() + done, piece.size());
    });
  };
  queue_transfer(context, call, {copy, unstage}, Waits::no, staged->size());
}

// A copy into ordinary host memory waits, even when it is called asynchronous.
void download(Context& context, Exchange& call, const Copy& copy) {
  const auto gather = [&] {
    const PlacedRows from = place(context, copy.from, copy.function, "source");
    call.payload = {from.allocation.data + from.offset, copy.from.bytes()};
    if (!copy.from.contiguous()) call.payload = call.owned_payload = packed_rows(copy.from, from);
  };
  queue_transfer(context, call, {copy, gather}, Waits::yes);
}

// A graph reaches for ordinary host memory each time that it runs.
void capture_host_copy(Context& context, const Exchange& call, const Copy& copy) {
  const auto move_bytes = [&context, copy] {
    const bool uploads = copy.to.on_device();
    const Rows& host = uploads ? copy.from : copy.to;
    const Rows& device = uploads ? copy.to : copy.from;
    const PlacedRows placed = place(context, device, copy.function, uploads ? "destination" : "source");
    for (u64 row = 0; row < host.height; ++row) {
      const u64 offset = placed.offset + row * device.pitch;
      run_upcall(context, uploads ? protocol::Upcall::read_memory : protocol::Upcall::write_memory,
                 {host.address + row * host.pitch, host.width},
                 {placed.allocation.data + offset, host.width});
      if (uploads) mark_written(placed.allocation, offset, host.width);
    }
    context.log.activity.pageable_bytes_transferred += copy.to.bytes();
  };
  queue_transfer(context, call, {copy, move_bytes}, Waits::no);
}

u64 digest_of_source(const Context& context, const Copy& copy) {
  const PlacedRows from = place(context, copy.from, copy.function, "source");
  u64 digest = 0;
  for_each_piece(copy.from, from.offset, [&](u64 offset, u64, u64 bytes) {
    const std::string_view piece(reinterpret_cast<const char*>(from.allocation.data + offset), bytes);
    digest = digest * 31 + std::hash<std::string_view>()(piece);
  });
  return digest;
}

// Whether the source of a queued copy is memory that only host code could change before the copy runs.
bool is_left_to_host(const Context& context, const Copy& copy) {
  const Allocation* source = context.memory.find(copy.from.address);
  const auto is_source = [&](u64 pointer) { return context.memory.find(pointer) == source; };
  const auto may_write_it = [&](const auto& entry) {
    const Operation& earlier = entry.second;
    return earlier.is_host_function ||
           (earlier.writes_for_host && std::ranges::any_of(earlier.pointers, is_source));
  };
  return copy.asynchronous && source->kind == Allocation::pinned && !context.captures.of(copy.stream) &&
         std::ranges::none_of(context.queue.pending(), may_write_it);
}

void copy_between_allocations(Context& context, Exchange& call, const Copy& copy) {
  std::optional<u64> digest;
  if (context.case_options.checks && is_left_to_host(context, copy)) digest = digest_of_source(context, copy);
  const auto move_bytes = [&context, copy, digest] {
    if (digest && *digest != digest_of_source(context, copy)) {
      context.report(
          {.kind = FindingKind::race,
           .message = fmt::format("the pinned source of this {} was overwritten before the copy was "
                                  "waited for",
                                  copy.function),
           .cure = "Wait for the copy's stream or event before reusing its buffer, or use another buffer.",
           .host_stack = context.queue.running().stack});
    }
    copy_within_device(context, copy);
  };
  queue_transfer(context, call, {copy, move_bytes}, waits_for(context, copy));
}

}  // namespace

void queue_copy(Context& context, Exchange& call, const Copy& copy) {
  if (copy.to.on_device() && copy.from.on_device()) return copy_between_allocations(context, call, copy);
  if (context.captures.of(copy.stream)) return capture_host_copy(context, call, copy);
  context.log.activity.pageable_bytes_transferred += copy.to.bytes();
  copy.to.on_device() ? upload(context, call, copy) : download(context, call, copy);
}

void queue_fill(Context& context, const Exchange& call, const Copy& copy, u8 value) {
  const auto set_bytes = [&context, copy, value] {
    store_rows(context, copy,
               [&](std::span<std::byte> piece, u64) { std::memset(piece.data(), value, piece.size()); });
    context.log.activity.bytes_copied_on_device += copy.to.bytes();
  };
  queue_transfer(context, call, {copy, set_bytes}, waits_for(context, copy));
}

}  // namespace warpgrade::cpu_device::calls
