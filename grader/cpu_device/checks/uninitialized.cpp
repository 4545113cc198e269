#include "cpu_device/checks/uninitialized.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cpu_device/events/wording.hpp"

namespace warpgrade::cpu_device {
namespace {

bool wants_advice(const Execution& where) {
  return where.block.checks && where.block.is_unreported(FindingKind::uninitialized_read, Severity::advice,
                                                         where.instruction.location);
}

void advise(const Execution& where, u32 lane, std::string message, std::string_view cure, Place place = {}) {
  where.block.report(where.instruction.location,
                     {.kind = FindingKind::uninitialized_read,
                      .severity = Severity::advice,
                      .message = std::move(message),
                      .cure = std::string(cure),
                      .notes = {note_at(where, "read by " + describe_thread(where, lane))},
                      .place = place});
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

void UninitialisedChecker::on(const PoisonRead& read) {
  const auto& [access, lane] = read;
  // The compiler moves arguments and results with their padding.
  if (access.region.written == nullptr || access.instruction.form.has("param")) return;
  // An exchange whose result is dropped is only a store.
  if (access.instruction.is_speculative ||
      (access.instruction.form.has("exch") && !access.instruction.is_result_used))
    return;
  // Libraries read the padding of their own storage, and drop it.
  if (access.instruction.in_library && access.region.space != Space::global) return;
  const u32 unit = std::min(access.bytes, std::max(element_bytes(access), 4U));
  for (u32 offset = access.offsets[lane]; offset < access.offsets[lane] + access.bytes; offset += unit) {
    const std::byte* bytes = access.region.data + offset;
    if (std::count(bytes, bytes + unit, std::byte{poison_byte}) != unit ||
        any_written(access.region, offset, unit))
      continue;
    if (!wants_advice(access)) return;
    const u32 shown = access.region.space == Space::local ? offset % access.block.local_stride : offset;
    return advise(
        access, lane,
        fmt::format("{} is read before anything was written to it", describe_element(access, shown)),
        initialisation_cure(access.region), place_of(access, offset, lane));
  }
}

void UninitialisedChecker::on(const PoisonOperand& use) {
  if (!wants_advice(use)) return;
  advise(use, use.first_lane(), "a variable is used before it has been given a value",
         use.instruction.tensor
             ? "Start the accumulator with wmma::fill_fragment(sum, 0), or set its registers to zero."
             : "Give it a first value where it is declared, such as float sum = 0.");
}

void UninitialisedChecker::on(const AbsentSource& shuffle) {
  if (shuffle.instruction.in_library || !wants_advice(shuffle)) return;
  advise(shuffle, shuffle.lane,
         fmt::format("a shuffle reads from lane {}, which takes no part in it", shuffle.source),
         "The value is undefined. Let the whole warp take part, with zero where a lane has no data, or "
         "ignore that value.");
}

}  // namespace warpgrade::cpu_device
