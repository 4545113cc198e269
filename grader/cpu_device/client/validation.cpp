#include "cpu_device/client/validation.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "common/grader_error.hpp"

namespace warpgrade::cpu_device {
namespace {

void require(bool holds, const char* what) {
  if (!holds) throw GraderError(std::string("the CPU device sent an impossible ") + what);
}

void validate(const InstructionProfile& instruction, std::size_t index) {
  const Form& form = instruction.form;
  require(static_cast<std::size_t>(form.opcode) < opcode_table.size(), "opcode");
  require(std::ranges::all_of(form.types, [](Type type) { return type.kind <= Type::tensor_float; }), "type");
  require(instruction.traffic.space <= Space::generic, "memory space");
  const ExampleRequest& example = instruction.traffic.example;
  require(example.lanes == 0 || (std::has_single_bit(example.bytes) && example.bytes <= 16), "request");
  require(std::ranges::all_of(instruction.inputs, [&](std::size_t input) { return input < index; }),
          "dependency");
}

void validate(const LaunchProfile& launch) {
  // CUDA's limit for a block.
  constexpr double most_threads = 1024;
  const auto [x, y, z] = launch.block;
  const double threads = static_cast<double>(x) * y * z;
  require(threads >= 1 && threads <= most_threads && std::ranges::count(launch.grid, 0) == 0,
          "shape of a launch");
  require(launch.launches > 0 && launch.blocks_executed <= launch.blocks_launched, "count of blocks");
  for (std::size_t index = 0; index < launch.instructions.size(); ++index)
    validate(launch.instructions[index], index);
}

}  // namespace

void validate(const CaseRecord& record) {
  for (const Finding& finding : record.findings) {
    require(finding.kind >= FindingKind::mismatch && finding.kind <= FindingKind::unsupported &&
                (finding.severity == Severity::error || finding.severity == Severity::advice),
            "finding");
    require(finding.where.line >= 0 &&
                std::ranges::all_of(finding.notes, [](const Note& note) { return note.where.line >= 0; }),
            "line");
  }
  for (const Transfer& transfer : record.transfers) require(transfer.kind <= Transfer::fill, "transfer");
  for (const LaunchProfile& launch : record.launches) validate(launch);
}

void validate(const HostActivity& activity) {
  require(std::isfinite(activity.claimed_runtime_seconds + activity.requested_sleep_seconds), "time");
  for (const ApiCalls& site : activity.sites)
    require(std::isfinite(site.seconds_before + site.seconds_after), "time");
}

}  // namespace warpgrade::cpu_device
