#include "cpu_device/exec/access.hpp"
#include "cpu_device/exec/handlers.hpp"
#include "cpu_device/exec/mbarrier.hpp"
#include "cpu_device/lanes/rows.hpp"

namespace warpgrade::cpu_device {
namespace {

// Completes the active lanes' copies but for their newest `kept` groups and the uncommitted ones after them.
// Minus one completes those too.
void complete_copies(Warp& warp, s64 kept) {
  const Row& committed = warp.committed_groups;
  const bool in_step = on_rows.is_uniform(committed);
  for (PendingCopy& pending : warp.pending_copies) {
    Mask lanes = 0;
    if (in_step) {
      lanes = on_rows.lanes_within(pending.groups, 0, std::max<s64>(committed[0] - kept, 0));
    } else {
      for (u32 lane = 0; lane < warp_size; ++lane)
        lanes |= pending.groups[lane] + kept < committed[lane] ? Mask{1} << lane : 0;
    }
    lanes &= pending.lanes & warp.active;
    if (lanes == 0) continue;
    pending.lanes &= ~lanes;
    const Instruction& copy = *pending.instruction;
    warp.block->observers.announce(CopyCompleted{{{*warp.block, copy, warp.first_thread, lanes},
                                                  *pending.region,
                                                  Touch::async_write,
                                                  copy.bytes,
                                                  Pattern::scattered,
                                                  pending.offsets}});
  }
  std::erase_if(warp.pending_copies, [](const PendingCopy& pending) { return pending.lanes == 0; });
}

void run_commit_group(Warp& warp, const Op& /*op*/) {
  for (const u32 lane : Lanes(warp.active)) ++warp.committed_groups[lane];
}

void run_wait_group(Warp& warp, const Op& op) {
  complete_copies(warp, op.info->arguments.empty() ? -1 : s64{warp.operand(op, 0)[0]});
}

void run_pending_count(Warp& warp, const Op& op) {
  for (const u32 lane : Lanes(warp.active)) {
    warp.write(op.info->results[0], lane,
               std::bit_cast<Mbarrier>(warp.read(op.info->arguments[0], lane)).pending);
  }
}

}  // namespace

void note_pending_copy(Warp& warp, const Access& destination) {
  if (!warp.block->checks) return;
  warp.pending_copies.push_back({&destination.instruction, &destination.region, destination.lanes,
                                 destination.offsets, warp.committed_groups});
}

// The data moves at once. The checks treat its destination as out of reach until the copy is waited for.
void run_async_copy(Warp& warp, const Op& op) {
  const Instruction& instruction = *op.info;
  Request source = request_of(warp, op, 1);
  source.space = Space::global;
  Mask partial = 0;
  Row sizes{};
  if (instruction.arguments.size() == 4) {
    for (const u32 lane : Lanes(warp.active)) {
      const u32 given = warp.read(instruction.arguments[3], lane);
      // The last operand is a size or, as a true predicate, a signal to copy nothing.
      sizes[lane] = instruction.form.type().kind == Type::predicate ? (given != 0 ? 0 : op.bytes) : given;
      if (sizes[lane] < op.bytes) partial |= Mask{1} << lane;
    }
  }
  LaneBytes data{};
  source.lanes &= ~partial;
  if (source.lanes != 0) load(warp, op, source, data);
  for (u32 byte = 0; partial != 0; ++byte) {
    for (const u32 lane : Lanes(partial)) {
      if (sizes[lane] <= byte) partial &= ~(Mask{1} << lane);
    }
    if (partial == 0) break;
    Request single{.space = Space::global, .lanes = partial, .bytes = 1};
    for (const u32 lane : Lanes(partial)) single.addresses[lane] = source.addresses[lane] + byte;
    LaneBytes piece;
    load(warp, op, single, piece);
    for (const u32 lane : Lanes(partial)) data[lane][byte] = piece[lane][0];
  }

  store_as(warp, op, request_of(warp, op), Touch::async_write, data);
}

void run_mbarrier(Warp& warp, const Op& op) {
  const Instruction& instruction = *op.info;
  const Form& form = instruction.form;
  Block& block = *warp.block;
  if (form.is(Opcode::cp_arrive)) complete_copies(warp, -1);
  Mask passed = 0;
  Mask arrived = 0;
  Mask completed = 0;
  std::array<const std::byte*, warp_size> places{};
  update_memory(
      warp, op, request_of(warp, op), instruction.touch(), [&](const Access& access, u32 lane, u64 old) {
        auto barrier = std::bit_cast<Mbarrier>(old);
        const u64 operand = instruction.arguments.size() > 1 ? warp.read(instruction.arguments[1], lane) : 1;
        places[lane] = access.region.data + access.offsets[lane];
        u64 result = old;
        if (form.is(Opcode::mbarrier_init)) {
          barrier = {operand & 0xFFFFF, operand & 0xFFFFF, 0};
        } else if (form.is(Opcode::mbarrier_test)) {
          result = barrier.has_completed(form, operand) ? ~u64{0} : 0;
          passed |= static_cast<Mask>(result) & Mask{1} << lane;
        } else if (form.is(Opcode::mbarrier_arrive) || form.has("noinc")) {
          if (form.has("arrive_drop")) barrier.expected -= operand;
          barrier.arrive(operand);
          arrived |= Mask{1} << lane;
          if (barrier.phase != std::bit_cast<Mbarrier>(old).phase) completed |= Mask{1} << lane;
        }
        if (!instruction.results.empty()) warp.write(instruction.results[0], lane, result);
        return std::bit_cast<u64>(barrier);
      });
  for (const u32 lane : Lanes(arrived))
    block.observers.announce(
        MbarrierArrival{execution_of(warp, op, Mask{1} << lane), places[lane], (completed >> lane & 1) != 0});
  for (const u32 lane : Lanes(passed))
    block.observers.announce(MbarrierPassed{execution_of(warp, op, Mask{1} << lane), places[lane]});
  block.phase_completed |= completed != 0;
  if (form.is(Opcode::mbarrier_test) ? passed != warp.active : arrived != 0 && completed == 0)
    wait_for_other_warps(warp);
}

Handler async_handler(const Form& form) {
  switch (form.opcode) {
    case Opcode::cp_async: return run_async_copy;
    case Opcode::cp_commit: return run_commit_group;
    case Opcode::cp_wait: return run_wait_group;
    case Opcode::mbarrier_pending: return run_pending_count;
    default: return run_mbarrier;
  }
}

}  // namespace warpgrade::cpu_device
