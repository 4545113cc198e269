#include "cpu_device/races/race_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cpu_device/events/wording.hpp"

namespace warpgrade::cpu_device {
namespace {

const Instruction& instruction_of(const Race& race, const AccessRecord& record) {
  return race.access.block.kernel.instructions[record.instruction];
}

// A store of an unchanged value is remembered as a read, so ask the instruction.
Touch touch_of(const Race& race, const AccessRecord& record) { return instruction_of(race, record).touch(); }

const AccessRecord& writer_of(const Race& race) {
  return touch_of(race, race.earlier) == Touch::read ? race.later : race.earlier;
}

// No GPU gets these wrong: a read whose value is dropped, and one that only spares the atomic that it races
// with.
bool is_harmless(const Race& race) {
  const Instruction& reader =
      instruction_of(race, &writer_of(race) == &race.earlier ? race.later : race.earlier);
  return reader.form.is(Opcode::ld) &&
         (!reader.is_result_used ||
          (reader.spares_atomic && touch_of(race, writer_of(race)) == Touch::atomic));
}

// Told apart here, since a line is reported once for each severity: it may race with a student's line too.
bool lies_in_staff_code(const Race& race) {
  const BlockContext& block = race.access.block;
  return std::ranges::all_of(std::array{&race.earlier, &race.later}, [&](const AccessRecord* record) {
    const std::string& file = block.kernel.locations[instruction_of(race, *record).location].file;
    return std::ranges::count(block.attempt.environment.staff_files, file) > 0;
  });
}

Severity severity_of(const Race& race) {
  return is_harmless(race) || lies_in_staff_code(race) ? Severity::advice : Severity::error;
}

std::string_view participle_of(Touch touch) {
  switch (touch) {
    case Touch::read: return "read";
    case Touch::atomic: return "updated atomically";
    case Touch::async_write: return "copied asynchronously";
    default: return "written";
  }
}

// Judged by the program's text, since either side may have run first. With a barrier between the two, the
// missing one is on the way round the loop.
bool lacks_barrier_after_use(const Race& race) {
  const auto [above, below] = std::minmax(race.earlier.instruction, race.later.instruction);
  const auto instructions = race.access.block.kernel.instructions.begin();
  const bool separated =
      std::ranges::count(instructions + above, instructions + below, Flow::barrier, &Instruction::flow) != 0;
  return (instructions[above].touch() == Touch::read) != separated;
}

std::pair<std::string_view, std::string> gap_and_cure(const Race& race) {
  const AccessRecord& earlier = race.earlier;
  const AccessRecord& later = race.later;
  if (is_harmless(race)) {
    return {"and nothing orders them",
            "The value that is read can do no harm here. To make that explicit, read it through a "
            "cuda::atomic_ref."};
  }
  if (earlier.block != later.block &&
      std::ranges::any_of(race.access.block.kernel.instructions, &Instruction::takes_lock)) {
    return {"and nothing orders the two blocks",
            "Hold the lock at both accesses. A lock needs a __threadfence() after it is taken, and another "
            "before it is given back; __threadfence_block() does not order other blocks."};
  }
  if (earlier.strength == Strength::update && later.strength == Strength::update &&
      earlier.block != later.block) {
    return {"and nothing orders the two blocks",
            "volatile does not make an update atomic, with or without a fence. Use an atomic such as "
            "atomicAdd, or a lock with a __threadfence() on each side."};
  }
  if (earlier.touch == Touch::async_write) {
    return {"before the copy was waited for",
            "Wait for the copy (cp.async.wait_group, __pipeline_wait_prior), then __syncthreads(), before "
            "using its data."};
  }
  if (earlier.block != later.block) {
    return {"and nothing orders the two blocks",
            "Blocks run in any order. Give each element to one thread, use an atomic such as atomicAdd, or "
            "split the kernel in two. Data handed over through an atomic flag needs a __threadfence() before "
            "the flag is set."};
  }
  if (touch_of(race, earlier) != Touch::read && touch_of(race, later) != Touch::read &&
      earlier.instruction == later.instruction) {
    return {"with another value and no barrier between them",
            "Several threads write this element. Check the index, use an atomic, or put a __syncthreads() "
            "between the rounds."};
  }
  if (touch_of(race, earlier) == Touch::write && touch_of(race, later) == Touch::write) {
    return {"with no barrier between them",
            "Two threads write this element. Check both indices, and that arrays which share one buffer do "
            "not overlap. If one store is meant to replace the other, put a __syncthreads() between them."};
  }
  if ((earlier.strength == Strength::volatile_ || earlier.strength == Strength::update) &&
      earlier.thread / warp_size == later.thread / warp_size) {
    return {"with no __syncwarp() between them",
            "The threads of a warp need not run in step, and volatile does not make them. Add __syncwarp() "
            "between the steps, or use __shfl_down_sync."};
  }
  std::string cure =
      lacks_barrier_after_use(race)
          ? "A __syncthreads() is probably missing after the data has been used, before it is overwritten."
          : "A __syncthreads() is probably missing after the data is written, before it is used.";
  if (earlier.thread / warp_size == later.thread / warp_size) {
    cure +=
        " Even the threads of one warp need not run in step; if only they share this data, __syncwarp() will "
        "do.";
  }
  return {"with no barrier between them", cure};
}

}  // namespace

bool is_unreported(const Race& race) {
  if (race.access.region.space == Space::shared && variable_of(race.access).reserved) return false;
  return race.access.block.is_unreported(FindingKind::race, severity_of(race),
                                         instruction_of(race, writer_of(race)).location);
}

void report_race(const Race& race) {
  BlockContext& block = race.access.block;
  const auto side = [&](const AccessRecord& record) {
    return fmt::format("{} by {}", participle_of(touch_of(race, record)),
                       describe_thread(block.launch, record.block - 1, record.thread));
  };
  const auto place = [&](const AccessRecord& record) {
    return block.kernel.locations[instruction_of(race, record).location];
  };
  const auto [gap, cure] = gap_and_cure(race);
  block.report(instruction_of(race, writer_of(race)).location,
               {.kind = FindingKind::race,
                .severity = severity_of(race),
                .message = "race on " + describe_element(race.access, race.offset),
                .cure = cure,
                .notes = {{place(race.earlier), side(race.earlier)},
                          {place(race.later), fmt::format("{}, {}", side(race.later), gap)}},
                .place = place_of(race.access, race.offset, 0),
                .blame = lies_in_staff_code(race) && !is_harmless(race) ? Blame::staff : Blame::unsettled});
}

}  // namespace warpgrade::cpu_device
