#include "cpu_device/exec/access.hpp"
#include "cpu_device/exec/handlers.hpp"

namespace warpgrade::cpu_device {
namespace {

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
      // The last operand is a size or, as a true predicate, an order to copy nothing.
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

  const Request target = request_of(warp, op);
  store_as(warp, op, target, Touch::async_write, data);
  if (!warp.block->checks) return;
  PendingCopy& pending =
      warp.pending_copies.emplace_back(PendingCopy{&op, warp.active, {}, warp.committed_groups});
  std::ranges::copy(target.addresses, pending.addresses.begin());
}

// Completes the active lanes' copies but for their newest `kept` groups and the uncommitted ones after them.
// Minus one completes those too.
void complete_copies(Warp& warp, s64 kept) {
  for (PendingCopy& pending : warp.pending_copies) {
    Request request{.space = Space::shared, .lanes = 0, .bytes = pending.op->bytes};
    for (const u32 lane : Lanes(pending.lanes & warp.active)) {
      if (pending.groups[lane] + kept < warp.committed_groups[lane]) request.lanes |= Mask{1} << lane;
      request.addresses[lane] = pending.addresses[lane];
    }
    pending.lanes &= ~request.lanes;
    for (Mask rest = request.lanes; rest != 0;) {
      if (const auto access = resolve(warp, *pending.op, request, Touch::async_write, rest))
        complete_copy(*access);
    }
  }
  std::erase_if(warp.pending_copies, [](const PendingCopy& pending) { return pending.lanes == 0; });
}

void run_commit_group(Warp& warp, const Op& /*op*/) {
  for (const u32 lane : Lanes(warp.active)) ++warp.committed_groups[lane];
}

void run_wait_group(Warp& warp, const Op& op) {
  complete_copies(warp, op.info->arguments.empty() ? -1 : s64{warp.operand(op, 0)[0]});
}

// The opaque 64 bits of an mbarrier, which are also the token of an arrival.
struct Mbarrier {
  u64 pending : 21;
  u64 expected : 21;
  u64 phase : 22;

  void arrive(u64 count) {
    pending -= count;
    if (pending != 0) return;
    pending = expected;
    ++phase;
  }
};

void run_mbarrier(Warp& warp, const Op& op) {
  const Instruction& instruction = *op.info;
  const Form& form = instruction.form;
  if (form.name == "cp") complete_copies(warp, -1);
  if (form.has("test_wait")) warp.polled = true;
  update_memory(warp, op, request_of(warp, op), instruction.touch, [&](const Access&, u32 lane, u64 old) {
    auto barrier = std::bit_cast<Mbarrier>(old);
    const u64 operand = instruction.arguments.size() > 1 ? warp.read(instruction.arguments[1], lane) : 1;
    u64 result = old;
    if (form.has("init")) {
      barrier = {operand & 0xFFFFF, operand & 0xFFFFF, 0};
    } else if (form.has("test_wait")) {
      const u64 awaited = form.has("parity") ? operand : std::bit_cast<Mbarrier>(operand).phase;
      result = ((barrier.phase ^ awaited) & 1) != 0 ? ~u64{0} : 0;
    } else if (!form.has("inval") && (form.name != "cp" || form.has("noinc"))) {
      if (form.has("arrive_drop")) barrier.expected -= operand;
      barrier.arrive(operand);
    }
    if (!instruction.results.empty()) warp.write(instruction.results[0], lane, result);
    return std::bit_cast<u64>(barrier);
  });
}

void run_pending_count(Warp& warp, const Op& op) {
  for (const u32 lane : Lanes(warp.active)) {
    warp.write(op.info->results[0], lane,
               std::bit_cast<Mbarrier>(warp.read(op.info->arguments[0], lane)).pending);
  }
}

void bind_mbarrier(Instruction& instruction) {
  Form& form = instruction.form;
  require_form(
      !instruction.arguments.empty() &&
      form.has_only("async mbarrier shared init inval arrive arrive_drop noComplete noinc test_wait parity "
                    "pending_count release acquire cta"));
  if (form.has("pending_count")) {
    require_form(instruction.results.size() == 1);
    instruction.run = run_pending_count;
    return;
  }
  require_form(instruction.space != Space::none);
  if (form.has("arrive arrive_drop")) form.modifiers = form.modifiers | "release";
  instruction.touch = form.has("init") ? Touch::write : Touch::atomic;
  instruction.bytes = sizeof(Mbarrier);
  instruction.run = run_mbarrier;
}

}  // namespace

bool bind_async_instruction(Instruction& instruction) {
  const Form& form = instruction.form;
  const std::size_t arguments = instruction.arguments.size();
  if (form.name == "mbarrier" || (form.name == "cp" && form.has("mbarrier"))) {
    bind_mbarrier(instruction);
  } else if (form.name != "cp") {
    return false;
  } else if (form.has("commit_group wait_group wait_all")) {
    instruction.run = form.has("commit_group") ? run_commit_group : run_wait_group;
  } else {
    require_form(form.has_only("async shared global L2::cache_hint") && instruction.space == Space::shared &&
                 (arguments == 3 || arguments == 4) &&
                 (instruction.bytes == 4 || instruction.bytes == 8 || instruction.bytes == 16));
    instruction.touch = Touch::async_write;
    instruction.run = run_async_copy;
  }
  return true;
}

}  // namespace warpgrade::cpu_device
