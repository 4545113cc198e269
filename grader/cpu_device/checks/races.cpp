#include "cpu_device/checks/races.hpp"

#include <cstring>

#include "cpu_device/checks/race_report.hpp"
#include "cpu_device/exec/attempt.hpp"

namespace warpgrade::cpu_device {
namespace {

bool may_synchronise(const Access& access) {
  return access.touch == Touch::atomic || access.op.info->form.has("volatile relaxed acquire release");
}

// `volatile` alone orders nothing, but a flag that is written after a fence is how CUDA code has long
// synchronised.
Strength strength_of(const Access& access, u32 thread) {
  if (!may_synchronise(access)) return Strength::plain;
  if (!access.op.info->form.has("volatile")) return Strength::strong;
  const Block& block = *access.warp.block;
  if (access.region.space == Space::global)
    return block.kernel.has_fence ? Strength::strong : Strength::volatile_;
  return access.touch == Touch::write && block.clock.fenced[thread] != 0 ? Strength::strong
                                                                         : Strength::volatile_;
}

u32 cell_shift_of(const Access& access) {
  const Kernel& kernel = access.warp.block->kernel;
  return access.region.space == Space::shared ? kernel.shared_cell_shift : kernel.global_cell_shift;
}

History& history_at(const Access& access, u32 offset) {
  Block& block = *access.warp.block;
  if (access.region.watch == Watch::blocks)
    return block.global_histories.at(static_cast<Allocation&>(access.region).address,
                                     offset >> block.kernel.global_cell_shift);
  if (access.region.space == Space::global)
    return block.worker.attempt.global_watch.history_at(static_cast<Allocation&>(access.region), offset);
  History& history =
      static_cast<SharedRegion&>(access.region).histories[offset >> block.kernel.shared_cell_shift];
  const u32 user = history.write.block != 0 ? history.write.block : history.others[0].block;
  if (user != block.clock.block) history = {};
  return history;
}

// One lane's access to one cell.
class CellCheck {
 public:
  CellCheck(const Access& access, const Stamp& now, u32 offset)
      : access_(access),
        block_(*access.warp.block),
        now_(now),
        offset_(offset),
        history_(history_at(access, offset)) {}

  void read() {
    const Stamp& write = history_.write;
    // Where many threads store one value, a warp may read what it has stored itself.
    if (write.repeats_value == 0 || distance(write) > 1) check(write);
    for (const Stamp& other : history_.others) {
      if (other.touch != Touch::read) check(other);
    }
    remember(now_);
  }

  void write(bool changes_value) {
    Stamp previous = history_.write;
    const bool repeats = !changes_value && previous.touch != Touch::none && previous.touch != Touch::atomic;
    if (repeats && now_.touch == Touch::write && previous.touch == Touch::write)
      return repeat_value(previous);
    if (!repeats) check(previous);
    for (const Stamp& other : history_.others) check(other);
    if (now_.strength == Strength::plain) {
      history_.others = {};
    } else if (previous.block != 0) {
      remember(previous);
    }
    history_.write = now_;
  }

 private:
  // A store that changes nothing races with nothing so far. Like a read, it must precede the next change.
  void repeat_value(Stamp previous) {
    Stamp as_read = now_;
    if (!is_known(previous)) {
      as_read = std::exchange(history_.write, now_);
      history_.write.repeats_value = 1;
    }
    as_read.touch = Touch::read;
    remember(as_read);
  }

  bool is_known(const Stamp& earlier) const {
    return block_.worker.ordering.knows(block_.clock, now_.thread, earlier);
  }

  bool is_in_scope(const Stamp& earlier) const {
    const auto is_block_wide = [&](const Stamp& stamp) {
      return block_.kernel.instructions[stamp.instruction].form.has("cta");
    };
    return earlier.block == now_.block || (!is_block_wide(earlier) && !is_block_wide(now_));
  }

  // 0 for the same thread, 1 for its warp, 2 for its block and 3 for another.
  u32 distance(const Stamp& other) const {
    if (other.block != now_.block) return 3;
    return other.thread == now_.thread ? 0 : other.thread / warp_size == now_.thread / warp_size ? 1 : 2;
  }

  void check(const Stamp& earlier) const {
    if (earlier.block == 0) return;
    if (std::min(earlier.strength, now_.strength) != Strength::plain &&
        std::max(earlier.strength, now_.strength) == Strength::strong && is_in_scope(earlier))
      return;
    if (earlier.touch != Touch::async_write && distance(earlier) == 0) return;
    const Race race{access_, offset_, earlier, now_};
    if (is_news(race) && (earlier.touch == Touch::async_write || !is_known(earlier))) report_race(race);
  }

  // The newest access is kept, and of the older ones the likeliest to race with what comes.
  void remember(const Stamp& stamp) {
    const auto risk = [&](const Stamp& other) -> u32 {
      const bool settled = other.block == now_.block && other.time < block_.clock.barrier_limit;
      if (other.block == 0 || (settled && access_.region.space == Space::shared)) return 0;
      // An access stands in only for those of its own strength: an atomic that follows races with plain ones
      // alone, and a read with writes alone.
      const bool is_distinct = (stamp.strength == Strength::plain) != (other.strength == Strength::plain);
      return 1 + (is_distinct ? 16 : 0) + (settled ? 0 : 2 + 2 * distance(other)) +
             (other.touch != Touch::read ? 1 : 0);
    };
    auto& [newest, older] = history_.others;
    if (risk(newest) >= risk(older)) older = newest;
    newest = stamp;
  }

  const Access& access_;
  Block& block_;
  const Stamp& now_;
  u32 offset_;
  History& history_;
};

}  // namespace

bool is_followed(const Access& access) {
  return keeps_histories(access.region.watch) ||
         (access.warp.block->kernel.has_fence && may_synchronise(access));
}

void follow(const Access& access, u32 lane, const std::byte* before) {
  Block& block = *access.warp.block;
  Ordering& ordering = block.worker.ordering;
  const Form& form = access.op.info->form;
  const Region& region = access.region;
  const u32 thread = access.warp.first_thread + lane;
  const u32 offset = access.offsets[lane];
  const Strength strength = strength_of(access, thread);
  const bool synchronises = strength != Strength::plain && block.kernel.has_fence;
  const Ordering::Location location(region.space == Space::global ? 0 : block.clock.block,
                                    reinterpret_cast<u64>(region.data + offset));
  // Any atomic read counts as an acquire: correct CUDA code commonly has its fence on the writer's side only.
  if (synchronises && !access.op.info->results.empty() && !form.has("arrive arrive_drop"))
    ordering.acquire(block.clock, thread, location);

  if (keeps_histories(region.watch)) {
    const Stamp now{.block = block.clock.block,
                    .time = block.clock.now,
                    .instruction = access.op.index,
                    .thread = static_cast<u16>(thread),
                    .touch = access.touch,
                    .strength = strength};
    const u32 cell_bytes = 1 << cell_shift_of(access);
    for (u32 done = 0; done < access.bytes; done += cell_bytes) {
      CellCheck cell(access, now, offset + done);
      if (access.touch == Touch::read) {
        cell.read();
      } else {
        cell.write(std::memcmp(before + done, region.data + offset + done, cell_bytes) != 0);
      }
    }
  }

  if (!synchronises || access.touch == Touch::read) return;
  const bool releases = form.has("release acq_rel");
  if (releases) ordering.fence(block.clock, thread, form.has("cta") || form.name == "mbarrier");
  // A failed attempt at a lock passes nothing on.
  if (releases || access.touch == Touch::write ||
      std::memcmp(before, region.data + offset, access.bytes) != 0) {
    ordering.release(block.clock, thread, location);
  }
}

void complete_followed_copy(const Access& access) {
  for (const u32 lane : Lanes(access.lanes)) {
    for (u32 done = 0; done < access.bytes; done += 1 << cell_shift_of(access)) {
      Stamp& write = history_at(access, access.offsets[lane] + done).write;
      if (write.touch != Touch::async_write) continue;
      write.touch = Touch::write;
      write.thread = access.warp.first_thread + lane;
      write.time = access.warp.block->clock.now;
    }
  }
}

}  // namespace warpgrade::cpu_device
