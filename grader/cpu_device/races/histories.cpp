// The exact level of race detection: each access against its cell's history, and happens-before.

#include "cpu_device/races/race_checker.hpp"
#include "cpu_device/races/race_report.hpp"

namespace warpgrade::cpu_device {

// `volatile` alone orders nothing, but a flag that is written after a fence is how CUDA code has long
// synchronised.
Strength RaceChecker::strength_of(const Access& access, u32 thread) const {
  if (!access.instruction.is_strong()) return Strength::plain;
  if (!access.instruction.form.has("volatile")) return Strength::strong;
  // Under a lock, a volatile is the data that the lock guards.
  if ((access.instruction.updates_volatile || clocks_.locks.contains(thread)) &&
      access.region.space == Space::global)
    return Strength::update;
  if (access.region.space == Space::global)
    return block_.kernel.has_fence ? Strength::strong : Strength::volatile_;
  return access.touch == Touch::write && clocks_.fenced[thread] != 0 ? Strength::strong : Strength::volatile_;
}

ShadowLevel RaceChecker::level_of(const Region& region) const {
  return region.space == Space::shared ? shared_.level_of(region) : global_.level_of(region);
}

u32 RaceChecker::cell_bytes_of(const Region& region) const {
  return 1 << (region.space == Space::shared ? attempt_.plan.shared_cell_shift
                                             : attempt_.plan.global_cell_shift);
}

ShadowCell& RaceChecker::cell_at(const Region& region, u32 offset) {
  if (region.space == Space::shared) return shared_.cell_at(region, offset, clocks_.block);
  if (global_.level_of(region) == ShadowLevel::history) return global_.cell_at(region, offset);
  return own_global_.at(static_cast<const Allocation&>(region).address,
                        offset >> attempt_.plan.global_cell_shift);
}

// One lane's access to one cell.
class RaceChecker::CellCheck {
 public:
  CellCheck(RaceChecker& checker, const Access& access, const AccessRecord& now, u32 offset)
      : access_(access),
        checker_(checker),
        now_(now),
        offset_(offset),
        history_(checker.cell_at(access.region, offset)) {}

  void read() {
    const AccessRecord& write = history_.write;
    // Where many threads store one value, a warp may read what it has stored itself.
    if (write.repeats_value == 0 || distance(write) > 1) check(write);
    for (const AccessRecord& other : history_.others) {
      if (other.touch != Touch::read) check(other);
    }
    remember(now_);
  }

  void write(bool changes_value) {
    AccessRecord previous = history_.write;
    const bool repeats = !changes_value && previous.touch != Touch::none && previous.touch != Touch::atomic;
    if (repeats && now_.touch == Touch::write && previous.touch == Touch::write)
      return repeat_value(previous);
    if (!repeats) check(previous);
    for (const AccessRecord& other : history_.others) check(other);
    if (now_.strength == Strength::plain) {
      history_.others = {};
    } else if (previous.block != 0) {
      remember(previous);
    }
    history_.write = now_;
  }

 private:
  // A store that changes nothing races with nothing so far. Like a read, it must precede the next change.
  void repeat_value(AccessRecord previous) {
    AccessRecord as_read = now_;
    if (!is_known(previous)) {
      as_read = std::exchange(history_.write, now_);
      history_.write.repeats_value = 1;
    }
    as_read.touch = Touch::read;
    remember(as_read);
  }

  bool is_known(const AccessRecord& earlier) const {
    return checker_.happens_before_.is_ordered(checker_.clocks_, now_.thread, earlier);
  }

  bool is_in_scope(const AccessRecord& earlier) const {
    const auto is_block_wide = [&](const AccessRecord& record) {
      return access_.block.kernel.instructions[record.instruction].form.has("cta");
    };
    return earlier.block == now_.block || (!is_block_wide(earlier) && !is_block_wide(now_));
  }

  // 0 for the same thread, 1 for its warp, 2 for its block and 3 for another.
  u32 distance(const AccessRecord& other) const {
    if (other.block != now_.block) return 3;
    return other.thread == now_.thread ? 0 : other.thread / warp_size == now_.thread / warp_size ? 1 : 2;
  }

  void check(const AccessRecord& earlier) const {
    if (earlier.block != 0) check_recorded(earlier);
  }

  void check_recorded(const AccessRecord& earlier) const {
    if (std::min(earlier.strength, now_.strength) != Strength::plain &&
        std::max(earlier.strength, now_.strength) == Strength::strong && is_in_scope(earlier))
      return;
    const bool settled = earlier.block == now_.block && earlier.time < checker_.clocks_.barrier_limit;
    if (earlier.touch != Touch::async_write && (settled || distance(earlier) == 0)) return;
    const Race race{access_, offset_, earlier, now_};
    if (is_unreported(race) && (earlier.touch == Touch::async_write || !is_known(earlier))) report_race(race);
  }

  // The newest access is kept, and of the older ones the likeliest to race with what comes.
  void remember(const AccessRecord& record) {
    const auto risk = [&](const AccessRecord& other) -> u32 {
      const bool settled = other.block == now_.block && other.time < checker_.clocks_.barrier_limit;
      if (other.block == 0 || (settled && access_.region.space == Space::shared)) return 0;
      // An access stands in only for those of its own strength: an atomic that follows races with plain ones
      // alone, and a read with writes alone.
      const bool is_distinct = (record.strength == Strength::plain) != (other.strength == Strength::plain);
      return 1 + (is_distinct ? 16 : 0) + (settled ? 0 : 2 + 2 * distance(other)) +
             (other.touch != Touch::read ? 1 : 0);
    };
    auto& [newest, older] = history_.others;
    if (risk(newest) >= risk(older)) older = newest;
    newest = record;
  }

  const Access& access_;
  RaceChecker& checker_;
  const AccessRecord& now_;
  u32 offset_;
  ShadowCell& history_;
};

void RaceChecker::on(const AccessDone& done) {
  if ((interest_in(done.access, done.access.region, done.access.touch) & in_values) == 0) return;
  for (const u32 lane : Lanes(done.lanes)) follow_lane(done, lane);
}

void RaceChecker::follow_lane(const AccessDone& done, u32 lane) {
  const Access& access = done.access;
  const auto changes = [&](u32 first, u32 bytes) {
    for (u32 byte = first; byte < first + bytes; ++byte) {
      if (done.before[lane][byte] != done.after[lane][byte]) return true;
    }
    return false;
  };
  const Form& form = access.instruction.form;
  const Region& region = access.region;
  const u32 thread = access.first_thread + lane;
  const u32 offset = access.offsets[lane];
  const HappensBefore::Location location{reinterpret_cast<u64>(region.data + offset),
                                         region.space == Space::global};
  const bool is_lock = access.instruction.takes_lock && location.is_global;
  if (access.instruction.is_strong() && access.touch != Touch::read && changes(0, access.bytes))
    std::erase_if(clocks_.locks, [&](const auto& lock) { return lock.second == location.address; });
  const Strength strength = strength_of(access, thread);
  const bool synchronises = strength != Strength::plain && block_.kernel.has_fence;
  // Any other atomic read counts as an acquire: correct CUDA code commonly has its fence on the writer's side
  // only.
  if (synchronises && is_lock) {
    if (changes(0, access.bytes)) happens_before_.take_lock(clocks_, thread, location.address);
  } else if (synchronises && !access.instruction.results.empty() &&
             !(access.instruction.updates_volatile && location.is_global) &&
             !form.has("arrive arrive_drop")) {
    happens_before_.acquire(clocks_, thread, location);
  }

  if (keeps_histories(level_of(region))) {
    const AccessRecord now{.block = clocks_.block,
                           .time = clocks_.now,
                           .instruction = access.instruction.index,
                           .thread = static_cast<u16>(thread),
                           .touch = access.touch,
                           .strength = strength};
    const u32 cell_bytes = cell_bytes_of(access.region);
    for (u32 first = 0; first < access.bytes; first += cell_bytes) {
      CellCheck cell(*this, access, now, offset + first);
      if (access.touch == Touch::read) {
        cell.read();
      } else {
        cell.write(changes(first, cell_bytes));
      }
    }
  }

  if (!synchronises || access.touch == Touch::read) return;
  const bool releases = form.has("release acq_rel");
  if (releases)
    happens_before_.fence(
        clocks_, thread,
        form.has("cta") || (form.properties().family == Family::mbarrier && !form.is(Opcode::cp_arrive)));
  // Failing to take a lock passes nothing on.
  if (releases || access.touch == Touch::write || changes(0, access.bytes)) {
    happens_before_.release(clocks_, thread, location);
  }
}

void RaceChecker::on(const CopyCompleted& copy) {
  const Access& access = copy.destination;
  if (!block_.checks) return;
  if (phases_.is_waiting(access)) restart_without_mbarrier_epochs();
  if (shared_.level_of(access.region) != ShadowLevel::history) return shared_.complete_copy(access);
  for (const u32 lane : Lanes(access.lanes)) {
    for (u32 done = 0; done < access.bytes; done += cell_bytes_of(access.region)) {
      AccessRecord& write = cell_at(access.region, access.offsets[lane] + done).write;
      if (write.touch != Touch::async_write) continue;
      write.touch = Touch::write;
      write.thread = access.first_thread + lane;
      write.time = clocks_.now;
    }
  }
}

}  // namespace warpgrade::cpu_device
