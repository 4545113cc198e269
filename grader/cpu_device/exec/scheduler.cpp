#include <algorithm>

#include "cpu_device/exec/lockstep.hpp"

#include "cpu_device/exec/services.hpp"
#include "cpu_device/exec/traces.hpp"
#include "cpu_device/exec/worker.hpp"
#include "cpu_device/lanes/rows.hpp"

namespace warpgrade::cpu_device {
namespace {

// After so many rounds of a loop that polls, the other lanes and warps get their turn.
constexpr u32 polls_per_turn = 4;

const Op& first_op_of(const Warp& warp, Path path) {
  const Program& program = warp.block->program;
  return program.ops[program.basic_blocks[path.basic_block].first];
}

// The live lanes that this lane's warp-wide instruction waits for.
Mask awaited_by(const Warp& warp, const Op& op, u32 lane) {
  return op.info->needs_whole_warp() ? warp.live : warp.rows[op.info->arguments.back().row][lane] & warp.live;
}

// The lanes of the path that wait for none outside `present`.
Mask satisfied_lanes(const Warp& warp, Path path, Mask present) {
  const Op& op = first_op_of(warp, path);
  Mask satisfied = 0;
  for (const u32 lane : Lanes(path.lanes))
    satisfied |= (awaited_by(warp, op, lane) & ~present) == 0 ? Mask{1} << lane : 0;
  return satisfied;
}

// Gives the lanes that can run their warp-wide instruction now, and sets the others aside.
[[gnu::noinline]] Mask converge(Warp& warp, Path path) {
  std::erase_if(warp.converging, [&](Path waiting) {
    if (waiting.basic_block == path.basic_block) path.lanes |= waiting.lanes;
    return waiting.basic_block == path.basic_block;
  });
  const Mask satisfied = satisfied_lanes(warp, path, path.lanes);
  if (satisfied != path.lanes) warp.converging.push_back({path.basic_block, path.lanes & ~satisfied});
  return satisfied;
}

// Runs as one the same warp-wide instruction, reached in several places and so with different registers.
void run_together(Warp& warp, const std::vector<Path>& paths) {
  const Kernel& kernel = warp.block->kernel;
  Op op = first_op_of(warp, paths[0]);
  Instruction joint = *op.info;
  op.info = &joint;
  const bool same_registers = paths.size() == 1;
  if (!same_registers) {
    joint.results.resize(joint.results.empty() ? 0 : 2);
    u16 row = kernel.scratch_row;
    for (auto* values : {&joint.results, &joint.arguments}) {
      for (Value& value : *values) value = {.row = std::exchange(row, row + 2), .wide = true};
    }
  }
  const auto copy = [&](const std::vector<Value>& to, const std::vector<Value>& from, Mask lanes) {
    for (std::size_t i = 0; i < std::min(to.size(), from.size()); ++i) {
      for (const u32 lane : Lanes(lanes)) warp.write(to[i], lane, warp.read(from[i], lane));
    }
  };
  warp.active = 0;
  for (const Path path : paths) {
    copy(joint.arguments, first_op_of(warp, path).info->arguments, path.lanes);
    warp.active |= path.lanes;
  }
  op.run(warp, op);
  for (const Path path : paths) {
    copy(first_op_of(warp, path).info->results, joint.results, path.lanes);
    warp.block->worker.count(path, kernel.basic_blocks[path.basic_block]);
    warp.make_ready({kernel.basic_blocks[path.basic_block].next, path.lanes});
  }
}

// Lanes that have left, or that wait at the same instruction elsewhere, may be all that a path waits for.
[[gnu::noinline]] void resume_converging(Warp& warp) {
  for (const Path path : warp.converging) {
    if (satisfied_lanes(warp, path, path.lanes) == 0) continue;
    std::erase_if(warp.converging, [&](Path other) { return other.basic_block == path.basic_block; });
    return warp.make_ready(path);
  }
  for (const Path path : warp.converging) {
    const Op& op = first_op_of(warp, path);
    if (op.info->needs_whole_warp()) continue;
    const Mask awaited = awaited_by(warp, op, std::countr_zero(path.lanes));
    std::vector<Path> team;
    Mask present = 0;
    for (const Path other : warp.converging) {
      if ((other.lanes & awaited) == 0 || first_op_of(warp, other).info->form != op.info->form) continue;
      team.push_back({other.basic_block, other.lanes & awaited});
      present |= team.back().lanes;
    }
    if (present != awaited || team.empty()) continue;
    for (Path& other : warp.converging) other.lanes &= ~present;
    std::erase_if(warp.converging, [](Path other) { return other.lanes == 0; });
    return run_together(warp, team);
  }
}

void jump_by_table(Warp& warp, Path path, const Instruction& instruction) {
  for (const u32 lane : Lanes(path.lanes)) {
    const u32 entry = warp.read(instruction.arguments[0], lane);
    warp.make_ready(
        {instruction.targets[std::min<std::size_t>(entry, instruction.targets.size() - 1)], Mask{1} << lane});
  }
}

// A path that waits for an mbarrier lets others run, and so at times does one that jumps back after polling.
[[gnu::always_inline]] inline bool gives_way(Warp& warp, Path path, u32 came_from) {
  if (!warp.polled) return false;
  const bool must = std::exchange(warp.awaits_phase, false);
  if (!must && path.basic_block > came_from) return false;
  warp.polled = false;
  if (!must && ++warp.polling_rounds % polls_per_turn != 0) return false;
  warp.yielded.push_back(path);
  return true;
}

[[gnu::noinline]] void end_path(Warp& warp, Path path, const BasicBlock& basic_block) {
  switch (basic_block.flow) {
    case Flow::table: return jump_by_table(warp, path, warp.block->kernel.last_of(basic_block));
    case Flow::call: return call_function(warp, path);
    case Flow::return_: return return_from_function(warp, path);
    default: return warp.block->leave(warp, path.lanes);
  }
}

// Follows one path until it ends, waits, or is no longer the lowest. A `whole` path has the warp to itself,
// which spares it most questions. `op` stays at a throwing instruction.
template <bool whole>
[[gnu::always_inline]] inline void follow_path(Block& block, Warp& warp, u32 at, Mask some_lanes,
                                               const Op*& op) {
  Worker& worker = block.worker;
  const BoundBasicBlock* const basic_blocks = block.program.basic_blocks.data();
  if (whole) warp.active = all_lanes;
  for (;;) {
    const BoundBasicBlock& basic_block = basic_blocks[at];
    if (!whole) {
      if (basic_block.collective && some_lanes != warp.live) some_lanes = converge(warp, {at, some_lanes});
      if (some_lanes == 0) return;
      warp.active = some_lanes;
    }
    const Mask lanes = whole ? all_lanes : some_lanes;
    if (whole && basic_block.loop != nullptr) skip_iterations({&warp, 1}, at);
    if (!worker.count({at, lanes}, basic_block)) [[unlikely]]
      worker.check_budget(warp, first_op_of(warp, {at, lanes}));
    for (const Op* step = basic_block.steps; step != basic_block.steps_end; ++step) {
      op = step;
      step->run(warp, *step);
    }

    const u32 from = std::exchange(at, basic_block.next);
    if (basic_block.flow == Flow::branch) {
      const Mask holds = true_lanes(warp.rows[basic_block.condition]);
      const Mask taken = lanes & (basic_block.negated ? ~holds : holds);
      if (taken != 0) at = basic_block.taken;
      if (taken != 0 && taken != lanes) {
        warp.make_ready({basic_block.next, lanes & ~taken});
        if (whole) return gives_way(warp, {at, taken}, from) ? void() : warp.make_ready({at, taken});
        some_lanes = taken;
      }
    } else if (basic_block.flow == Flow::barrier) {
      return block.arrive(warp, {from, lanes}, basic_block);
    } else if (basic_block.flow != Flow::next) {
      return end_path(warp, {from, lanes}, basic_block);
    }
    const Path path{at, whole ? all_lanes : some_lanes};
    if (gives_way(warp, path, from)) return;
    if (!whole && (path.lanes == all_lanes || (!warp.ready.empty() && warp.ready.back().basic_block <= at)))
      return warp.make_ready(path);
  }
}

// Runs a warp until all of its lanes wait or have left.
[[gnu::always_inline]] inline void run_warp(Block& block, Warp& warp, const Op*& op) {
  do {
    const Path path = warp.ready.back();
    warp.ready.pop_back();
    if (path.lanes == all_lanes) {
      follow_path<true>(block, warp, path.basic_block, all_lanes, op);

    } else {
      follow_path<false>(block, warp, path.basic_block, path.lanes, op);
    }
    if (warp.ready.empty() && !warp.converging.empty()) resume_converging(warp);
  } while (!warp.ready.empty() && !block.lined_up);
}

}  // namespace

void Warp::insert_ready(Path path) {
  auto place = ready.end();
  while (place != ready.begin() && (place - 1)->basic_block < path.basic_block) --place;
  if (place != ready.begin() && (place - 1)->basic_block == path.basic_block) {
    (place - 1)->lanes |= path.lanes;
  } else {
    ready.insert(place, path);
  }
}

Round run_round(Block& block) {
  Round round;
  const Op* op = nullptr;
  // The warp that completes a barrier goes on at once.
  for (u32 turn = 0; turn < block.warps.size(); turn += block.lined_up ? 0 : 1) {
    if (std::exchange(block.lined_up, false)) turn = run_in_lockstep(block, turn);
    Warp& warp = block.warps[turn];
    if (warp.ready.empty()) continue;
    try {
      run_warp(block, warp, op);
    } catch (const Unsupported& lack) {
      Worker::report_unsupported(warp, *op, lack);
    }
    round.ran = true;
    if (warp.yielded.empty()) continue;
    round.polled = true;
    for (const Path path : warp.yielded) warp.make_ready(path);
    warp.yielded.clear();
  }
  return round;
}

void force_convergence(Warp& warp) {
  const Path path = warp.converging.back();
  warp.converging.pop_back();
  // A tensor instruction reports this itself, and ends the launch.
  const Op& op = first_op_of(warp, path);
  if (!op.info->needs_whole_warp())
    warp.block->observers.announce(LanesMissing{execution_of(warp, op, path.lanes)});
  run_together(warp, {path});
}

}  // namespace warpgrade::cpu_device
