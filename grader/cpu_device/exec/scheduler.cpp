#include <algorithm>

#include "cpu_device/checks/divergence.hpp"
#include "cpu_device/exec/services.hpp"
#include "cpu_device/exec/worker.hpp"
#include "cpu_device/simd/dispatch.hpp"

namespace warpgrade::cpu_device {
namespace {

// After so many rounds of a loop that polls, the other lanes and warps get their turn.
constexpr u32 polls_per_turn = 4;

const Op& first_op_of(const Warp& warp, Path path) {
  const Kernel& kernel = warp.block->kernel;
  return kernel.ops[kernel.segments[path.segment].first];
}

// The live lanes that this lane's warp-wide instruction waits for.
Mask awaited_by(const Warp& warp, const Op& op, u32 lane) {
  return op.info->whole_warp ? warp.live : warp.rows[op.info->arguments.back().row][lane] & warp.live;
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
    if (waiting.segment == path.segment) path.lanes |= waiting.lanes;
    return waiting.segment == path.segment;
  });
  const Mask satisfied = satisfied_lanes(warp, path, path.lanes);
  if (satisfied != path.lanes) warp.converging.push_back({path.segment, path.lanes & ~satisfied});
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
  joint.run(warp, op);
  for (const Path path : paths) {
    copy(first_op_of(warp, path).info->results, joint.results, path.lanes);
    warp.block->worker.count(path, kernel.segments[path.segment]);
    warp.make_ready({kernel.segments[path.segment].next, path.lanes});
  }
}

// Lanes that have left, or that wait at the same instruction elsewhere, may be all that a path waits for.
bool resume_converging(Warp& warp) {
  for (const Path path : warp.converging) {
    if (satisfied_lanes(warp, path, path.lanes) == 0) continue;
    std::erase_if(warp.converging, [&](Path other) { return other.segment == path.segment; });
    warp.make_ready(path);
    return true;
  }
  for (const Path path : warp.converging) {
    const Op& op = first_op_of(warp, path);
    if (op.info->whole_warp) continue;
    const Mask awaited = awaited_by(warp, op, std::countr_zero(path.lanes));
    std::vector<Path> team;
    Mask present = 0;
    for (const Path other : warp.converging) {
      if ((other.lanes & awaited) == 0 || first_op_of(warp, other).info->opcode != op.info->opcode) continue;
      team.push_back({other.segment, other.lanes & awaited});
      present |= team.back().lanes;
    }
    if (present != awaited || team.empty()) continue;
    for (Path& other : warp.converging) other.lanes &= ~present;
    std::erase_if(warp.converging, [](Path other) { return other.lanes == 0; });
    run_together(warp, team);
    return true;
  }
  return false;
}

void jump_by_table(Warp& warp, Path path, const Instruction& instruction) {
  for (const u32 lane : Lanes(path.lanes)) {
    const u32 entry = warp.read(instruction.arguments[0], lane);
    warp.make_ready(
        {instruction.targets[std::min<std::size_t>(entry, instruction.targets.size() - 1)], Mask{1} << lane});
  }
}

// Follows one path until it ends, waits, or is no longer the lowest. `op` stays at a throwing instruction.
void follow_path(Warp& warp, Path path, const Op*& op) {
  Block& block = *warp.block;
  Worker& worker = block.worker;
  const Segment* segments = block.kernel.segments.data();
  const Op* ops = block.kernel.ops.data();
  for (;;) {
    const Segment& segment = segments[path.segment];
    op = ops + segment.first;
    if (segment.collective && path.lanes != all_lanes) {
      if (path.lanes != warp.live) path.lanes = converge(warp, path);
      if (path.lanes == 0) return;
    }
    warp.active = path.lanes;
    if (!worker.count(path, segment)) worker.check_budget(warp, *op);
#pragma GCC unroll 4
    for (const Op* end = op + segment.straight; op != end; ++op) op->run(warp, *op);

    const u32 from = path.segment;
    if (segment.flow == Flow::branch) {
      const Mask holds = simd::true_lanes(warp.rows[segment.condition]);
      const Mask taken = path.lanes & (segment.negated ? ~holds : holds);
      if (taken != 0 && taken != path.lanes)
        warp.make_ready({segment.next, std::exchange(path.lanes, taken) & ~taken});
      path.segment = taken != 0 ? segment.taken : segment.next;
    } else if (segment.flow == Flow::next) {
      path.segment = segment.next;
    } else {
      switch (segment.flow) {
        case Flow::barrier: return block.arrive(warp, path, segment);
        case Flow::table: return jump_by_table(warp, path, *op->info);
        case Flow::call: return call_function(warp, path);
        case Flow::return_: return return_from_function(warp, path);
        default: return block.leave(warp, path.lanes);
      }
    }
    if (warp.polled && path.segment <= from) {
      warp.polled = false;
      if (++warp.polling_rounds % polls_per_turn == 0)
        return warp.yielded.push_back({path.segment, path.lanes});
    }
    if (!warp.ready.empty() && warp.ready.back().segment <= path.segment) return warp.make_ready(path);
  }
}

}  // namespace

void Warp::make_ready(Path path) {
  auto place = ready.end();
  while (place != ready.begin() && (place - 1)->segment < path.segment) --place;
  if (place != ready.begin() && (place - 1)->segment == path.segment) {
    (place - 1)->lanes |= path.lanes;
  } else {
    ready.insert(place, path);
  }
}

void run_warp(Warp& warp) {
  const Op* op = nullptr;
  try {
    while (!warp.ready.empty() || (!warp.converging.empty() && resume_converging(warp))) {
      const Path path = warp.ready.back();
      warp.ready.pop_back();
      follow_path(warp, path, op);
    }
  } catch (const Unsupported& lack) {
    warp.block->worker.give_up(warp, *op, lack);
  }
}

void force_convergence(Warp& warp) {
  const Path path = warp.converging.back();
  warp.converging.pop_back();
  // A tensor instruction reports this itself, and ends the launch.
  const Op& op = first_op_of(warp, path);
  if (!op.info->whole_warp) report_partial_warp({warp, op, path.lanes});
  run_together(warp, {path});
}

}  // namespace warpgrade::cpu_device
