#include "judge/diagnosis/busiest_lines.hpp"

#include <algorithm>
#include <map>

namespace warpgrade::judge {

std::vector<SourceLocation> lines_with(
    const cpu_device::CaseRecord& record,
    const std::function<bool(const cpu_device::InstructionProfile&)>& suits) {
  // More would no longer point anywhere.
  constexpr std::size_t most_lines = 2;
  std::map<SourceLocation, std::uint64_t> counts;
  for (const auto& launch : record.launches) {
    for (const auto& instruction : launch.instructions) {
      if (instruction.where.line != 0 && suits(instruction)) counts[instruction.where] += instruction.threads;
    }
  }
  std::vector<SourceLocation> lines;
  for (const auto& [where, count] : counts) lines.push_back(where);
  std::ranges::stable_sort(lines, std::greater(), [&](const SourceLocation& where) { return counts[where]; });
  lines.resize(std::min(lines.size(), most_lines));
  return lines;
}

std::vector<SourceLocation> lines_touching(const cpu_device::CaseRecord& record, const Argument& argument,
                                           bool reads) {
  const auto holds_it = [&](const cpu_device::InstructionProfile& instruction) {
    return std::ranges::any_of(record.transfers, [&](const cpu_device::Transfer& transfer) {
      return transfer.argument == argument.name && transfer.allocation >> 32 == instruction.traffic.buffer;
    });
  };
  return lines_with(record, [&](const auto& instruction) {
    const cpu_device::Touch touch = instruction.form.properties().touch;
    return (touch == cpu_device::Touch::read || touch == cpu_device::Touch::async_write) == reads &&
           holds_it(instruction);
  });
}

std::vector<SourceLocation> lines_of_the_sum(const cpu_device::CaseRecord& record, const Argument& output) {
  using cpu_device::Opcode;
  // Where threads add to the output itself, that line decides how often a term counts.
  auto lines = lines_touching(record, output, false);
  const auto atomics = lines_with(
      record, [](const auto& it) { return it.form.properties().touch == cpu_device::Touch::atomic; });
  if (!lines.empty() && std::ranges::count(atomics, lines.front()) > 0) return lines;
  lines = lines_with(record, [&](const auto& it) {
    return it.form.is(Opcode::fma, Opcode::mul, Opcode::add) && it.form.type().is_float();
  });
  return lines.empty() ? lines_touching(record, output, false) : lines;
}

std::vector<SourceLocation> lines_summing_elsewhere(const cpu_device::CaseRecord& record,
                                                    const SourceLocation& load) {
  cpu_device::CaseRecord others;
  for (const cpu_device::LaunchProfile& launch : record.launches) {
    const auto loops = [&](const auto& it) { return it.warps > launch.instructions.front().warps; };
    if (std::ranges::count(launch.instructions, load, &cpu_device::InstructionProfile::where) == 0) {
      others.launches.push_back(launch);
    } else if (std::ranges::any_of(launch.instructions, loops)) {
      return {};
    }
  }
  // Of the kernels that are left, the one with the sum does the most.
  const auto busiest =
      std::ranges::max_element(others.launches, {}, [](const auto& it) { return it.work.multiply_adds; });
  if (busiest == others.launches.end() || busiest->work.multiply_adds == 0) return {};
  return lines_with({.launches = {*busiest}}, [](const auto& it) {
    return it.form.properties().touch == cpu_device::Touch::read &&
           it.traffic.space == cpu_device::Space::global;
  });
}

std::vector<SourceLocation> lines_rounding(const cpu_device::CaseRecord& record) {
  return lines_with(record, [](const auto& it) {
    return it.form.is(cpu_device::Opcode::cvt) && !it.form.types[0].is_float() && it.form.types[1].is_float();
  });
}

std::vector<SourceLocation> lines_scaling(const cpu_device::CaseRecord& record, const Argument& output) {
  using cpu_device::Opcode;
  const std::vector<SourceLocation> sums = lines_of_the_sum(record, output);
  return lines_with(record, [&](const auto& it) {
    return it.form.is(Opcode::mul, Opcode::div, Opcode::neg) && it.form.type().is_float() &&
           (sums.empty() || it.where != sums.front());
  });
}

}  // namespace warpgrade::judge
