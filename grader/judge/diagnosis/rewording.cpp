#include "judge/diagnosis/rewording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <set>

#include "judge/diagnosis/failed_call.hpp"
#include "toolchain/text.hpp"

namespace warpgrade::judge {
namespace {

// The first index may lie outside the shape.
std::string indices_in(const std::vector<long>& shape, long element) {
  std::string indices;
  for (std::size_t axis = shape.size() - 1; axis > 0; --axis) {
    const long index = (element % shape[axis] + shape[axis]) % shape[axis];
    indices.insert(0, fmt::format("[{}]", index));
    element = (element - index) / shape[axis];
  }
  return fmt::format("[{}]{}", element, indices);
}

void show_declared_shape(const Task& task, const Scalars& scalars, const Code& code, Finding& finding) {
  const Place& place = finding.place;
  const std::string name(toolchain::between(finding.message, " memory ", "["));
  const auto argument = task.index_of(name);
  std::vector<long> shape;
  if (place.allocation == 0) shape = code.declared_shape(name, finding.where);
  if (place.allocation != 0 && argument) shape = task.arguments[*argument].dimensions(scalars);
  const double elements = std::accumulate(shape.begin(), shape.end(), 1.0, std::multiplies<double>());
  if (shape.size() < 2 || elements < 1 || elements > static_cast<double>(place.bytes)) return;
  const auto count = static_cast<std::uint64_t>(elements);
  if (place.bytes % count != 0 || !std::has_single_bit(place.bytes / count)) return;
  const std::string flat = fmt::format("{}[{}]", name, toolchain::between(finding.message, name + "[", "]"));
  finding.message = toolchain::replaced(
      finding.message, flat, name + indices_in(shape, place.offset / static_cast<long>(place.bytes / count)));
  if (const std::size_t size = finding.message.find(", which has "); size != std::string::npos)
    finding.message.replace(size, std::string::npos, fmt::format(" of {}", fmt::join(shape, " x ")));
}

// One allocation may hold several arrays. A line that names one of them and touches another has left its own.
bool name_stray_part(const Code& code, const cpu_device::CaseRecord& record, Finding& finding) {
  const Place& place = finding.place;
  if (place.allocation == 0 ||
      (finding.kind != FindingKind::race && finding.kind != FindingKind::uninitialized_read))
    return false;
  for (const cpu_device::LaunchRequest& launch : record.launch_requests) {
    std::map<std::uint64_t, std::string> parts;
    for (std::size_t index = 0; index < launch.pointers.size(); ++index) {
      const std::uint64_t pointer = launch.pointers[index];
      if (pointer - place.allocation < place.bytes)
        parts[pointer] = code.parameter(launch.kernel, index).name;
    }
    const auto next = parts.upper_bound(place.allocation + place.offset);
    if (std::distance(parts.begin(), next) < 2) continue;
    const std::string& entered = std::prev(next)->second;
    const std::string& left = std::prev(next, 2)->second;
    const auto strays = [&](const Note& note) {
      return code.is_named_at(left, note.where) && !code.is_named_at(entered, note.where);
    };
    const auto stray = std::ranges::find_if(
        finding.notes, [&](const Note& note) { return note.text != "allocated here" && strays(note); });
    if (stray == finding.notes.end()) continue;
    finding.where = stray->where;
    finding.message =
        fmt::format("an index into {} leaves its part of the allocation and enters that of {}: {}", left,
                    entered, finding.message);
    finding.cure = "Check the formula of the index, and the bounds of its loop and of the guards.";
    return true;
  }
  return false;
}

// Where the parts reach the kernel in a struct or as offsets, only the copies show that there are several.
bool suspect_stray_part(const Code& code, const cpu_device::CaseRecord& record, Finding& race) {
  if (race.kind != FindingKind::race || race.place.allocation == 0 || race.notes.size() < 2) return false;
  std::set<std::string> held;
  for (const cpu_device::Transfer& transfer : record.transfers) {
    if (transfer.allocation == race.place.allocation && !transfer.argument.empty())
      held.insert(transfer.argument);
  }
  const auto read =
      std::ranges::find_if(race.notes, [](const Note& it) { return it.text.starts_with("read"); });
  if (held.size() < 2 || record.launch_requests.size() != 1 || read == race.notes.end() ||
      !code.index_different_arrays(race.notes[0].where, race.notes[1].where))
    return false;
  race.where = read->where;
  race.cure = fmt::format(
      "This allocation holds several arrays ({}), and the two lines name different ones. So an index has "
      "probably left its part, or the parts overlap. Check the index's formula, and the bounds of its loop.",
      fmt::join(held, ", "));
  return true;
}

void choose_cure_of_shared_race(const Code& code, Finding& race) {
  if (race.kind != FindingKind::race || race.place.allocation != 0 || race.notes.size() < 2) return;
  const SourceLocation& one = race.notes[0].where;
  const SourceLocation& other = race.notes[1].where;
  const std::string_view array = toolchain::between(race.message, " memory ", "[");
  const auto reads =
      std::ranges::count_if(race.notes, [](const Note& it) { return it.text.starts_with("read"); });
  if (one == other && reads == 1 && code.updates_in_place(array, one)) {
    race.cure =
        "Several threads update this element at once, and all but one of the updates can be lost. Use "
        "atomicAdd, or give each thread an element of its own.";
  } else if (reads == 0 && code.index_different_arrays(one, other) && !code.is_named_at(array, one)) {
    race.cure = fmt::format(
        "The two lines store into different parts of {}, and these overlap. Each part must start "
        "after all the elements of the one before. If it does, check the indices.",
        array);
  }
}

void choose_cure(const Code& code, const cpu_device::CaseRecord& record, Finding& finding) {
  const bool in_global_memory = finding.place.allocation != 0;
  const auto fills_it = [&](const cpu_device::Transfer& transfer) {
    return transfer.kind == cpu_device::Transfer::fill && transfer.allocation == finding.place.allocation;
  };
  const auto holds_argument = [&](const cpu_device::Transfer& transfer) {
    return !transfer.argument.empty() && transfer.allocation == finding.place.allocation;
  };
  if (finding.kind == FindingKind::out_of_bounds && in_global_memory && finding.place.offset > 0 &&
      code.has_condition_at(finding.where) && toolchain::contains(finding.message, "an allocation") &&
      std::ranges::none_of(record.transfers, holds_argument)) {
    finding.cure =
        "The kernel's conditions let through an index that this allocation is too small for. Check the "
        "allocation's size, in bytes, and then the index's formula and bounds.";
  } else if (finding.kind == FindingKind::out_of_bounds && in_global_memory &&
             code.has_condition_at(finding.where)) {
    finding.cure =
        "This index gets past the kernel's conditions. Check that each index has a bound of its own, with <, "
        "and check its formula and the allocation's size.";
  } else if (finding.kind == FindingKind::out_of_bounds && in_global_memory &&
             code.is_in_helper(finding.where)) {
    finding.cure =
        "Check the indices that this function is given: their formula, and that each has a bound of its own, "
        "with <.";
  } else if (finding.kind == FindingKind::out_of_bounds && !in_global_memory && finding.place.offset < 0) {
    finding.cure =
        "The index is negative. Check what is subtracted from it, and that a byte which serves as an index "
        "is an unsigned char.";
  } else if (finding.kind == FindingKind::uninitialized_read && in_global_memory &&
             std::ranges::any_of(record.transfers, fills_it)) {
    finding.cure = "The memset of this memory does not cover this element, or comes after the kernel.";
  } else if (tells_of_empty_grid(finding) && (code.mentions("ceil") || code.mentions("ceilf"))) {
    finding.cure +=
        " ceil(n / block) does not round up, because a division of integers has already rounded down.";
  } else if (toolchain::contains(finding.cure, "__trap()") && !code.mentions("__trap")) {
    finding.cure =
        "The compiler puts one where the code is sure to be undefined. Look for a pointer that was never "
        "set, "
        "or a library function that was used against its rules.";
  }
}

}  // namespace

void reword_findings(const Task& task, const Scalars& scalars, const Code& code,
                     cpu_device::CaseRecord& record) {
  for (Finding& finding : record.findings) {
    if (finding.place.bytes != 0) show_declared_shape(task, scalars, code, finding);
    if (finding.blame == Blame::submission) continue;
    choose_cure(code, record, finding);
    choose_cure_of_shared_race(code, finding);
    const bool overruns = name_stray_part(code, record, finding) ||
                          suspect_stray_part(code, record, finding) ||
                          (finding.kind == FindingKind::out_of_bounds && finding.place.offset > 0);
    if (const auto loop = overruns ? code.inclusive_loop_above(finding.where) : std::nullopt) {
      finding.cure =
          fmt::format("The loop at line {} counts from 0 with <=, which may be one term too many. {}",
                      loop->line, finding.cure);
    }
  }
}

}  // namespace warpgrade::judge
