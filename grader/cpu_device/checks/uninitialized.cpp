#include "cpu_device/checks/uninitialized.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cpu_device/checks/wording.hpp"
#include "cpu_device/exec/worker.hpp"

namespace warpgrade::cpu_device {
namespace {

bool wants_advice(const Block& block, const Op& op) {
  return block.checks &&
         block.worker.is_news(FindingKind::uninitialized_read, Severity::advice, op.info->location);
}

void advise(Warp& warp, const Op& op, u32 lane, std::string message, std::string_view cure) {
  Block& block = *warp.block;
  block.worker.report(block, op.info->location,
                      {.kind = FindingKind::uninitialized_read,
                       .severity = Severity::advice,
                       .message = std::move(message),
                       .cure = std::string(cure),
                       .notes = {note_at(block, op, "read by " + describe_thread(warp, lane))}});
}

std::string_view initialisation_cure(const Region& region) {
  if (region.space == Space::shared)
    return "Shared memory starts with garbage. Write it, then __syncthreads(), before reading it or adding "
           "to it.";
  if (region.space == Space::local)
    return "Local arrays start with garbage. Give them values first, such as with `= {}`.";
  return "New memory and outputs hold garbage, even where a GPU happens to give zeros. Write before reading, "
         "or clear with cudaMemset.";
}

}  // namespace

void check_initialised(const Access& access, u32 lane) {
  const Block& block = *access.warp.block;
  // The compiler moves arguments and results with their padding.
  if (access.region.written == nullptr || !wants_advice(block, access.op) ||
      access.op.info->form.has("param"))
    return;
  // Libraries read the padding of their own storage, and drop it.
  if (access.op.info->in_library && access.region.space != Space::global) return;
  const u32 unit = std::min(access.bytes, std::max(element_bytes(access), 4U));
  for (u32 offset = access.offsets[lane]; offset < access.offsets[lane] + access.bytes; offset += unit) {
    const std::byte* bytes = access.region.data + offset;
    if (std::count(bytes, bytes + unit, std::byte{poison_byte}) != unit ||
        any_written(access.region, offset, unit))
      continue;
    const u32 shown = access.region.space == Space::local ? offset % block.local_stride : offset;
    return advise(
        access.warp, access.op, lane,
        fmt::format("{} is read before anything was written to it", describe_element(access, shown)),
        initialisation_cure(access.region));
  }
}

bool may_compute_with_unset_variable(const Instruction& instruction) {
  constexpr auto sums = std::to_array<std::string_view>({"add", "sub", "fma", "mad", "min", "max", "mma"});
  const Form& form = instruction.form;
  return !instruction.guard && (std::ranges::count(sums, form.name) > 0 || form.has("mma")) &&
         std::ranges::any_of(instruction.arguments, &Value::may_be_unset);
}

void run_watching_variables(Warp& warp, const Op& op) {
  for (const Value value : op.info->arguments) {
    for (const u32 lane : Lanes(value.may_be_unset ? warp.active : 0)) {
      if (warp.read(value, lane) != (value.wide ? ~u64{0} : ~u32{0}) || !wants_advice(*warp.block, op))
        continue;
      advise(warp, op, lane, "a variable is used before it has been given a value",
             op.info->tensor
                 ? "Start the accumulator with wmma::fill_fragment(sum, 0), or set its registers to zero."
                 : "Give it a first value where it is declared, such as float sum = 0.");
    }
  }
  op.info->run(warp, op);
}

void report_absent_lane(Warp& warp, const Op& op, u32 lane, u32 source) {
  if (op.info->in_library || !wants_advice(*warp.block, op)) return;
  advise(warp, op, lane, fmt::format("a shuffle reads from lane {}, which takes no part in it", source),
         "The value is undefined. Let the whole warp take part, with zero where a lane has no data, or "
         "ignore that value.");
}

}  // namespace warpgrade::cpu_device
