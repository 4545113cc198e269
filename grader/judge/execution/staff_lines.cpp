#include "judge/execution/staff_lines.hpp"

#include <algorithm>
#include <filesystem>
#include <ranges>

namespace warpgrade::judge {
namespace {

// The two builds may have the staff's files in different folders.
SourceLocation without_folder(const SourceLocation& where) {
  return {std::filesystem::path(where.file).filename(), where.line};
}

std::vector<SourceLocation> lines_of(const Finding& finding) {
  std::vector lines{without_folder(finding.where)};
  // A race's first two notes are its sides.
  for (const Note& note : finding.notes | std::views::take(finding.kind == FindingKind::race ? 2 : 0))
    lines.push_back(without_folder(note.where));
  return lines;
}

}  // namespace

bool lies_in(const std::set<std::string>& files, const Finding& finding) {
  return files.contains(finding.where.file) && std::ranges::all_of(finding.notes, [&](const Note& note) {
           return note.where.file.empty() || files.contains(note.where.file);
         });
}

bool StaffLines::is_in_doubt(const CallResult& call, const Finding& finding) const {
  const bool may_cost = finding.severity == Severity::error || finding.blame == Blame::staff ||
                        finding.kind == FindingKind::uninitialized_read;
  const auto is_faulty = [&](const SourceLocation& where) { return faulty_.contains(where); };
  return may_cost && lies_in(call.staff_files, finding) && std::ranges::none_of(lines_of(finding), is_faulty);
}

std::set<SourceLocation> StaffLines::lines_passed_by_reference(const Inputs& inputs, CpuCall setup,
                                                               const cpu_device::Target& target) {
  setup.metered = setup.names_lines = true;
  setup.on_progress = {};
  const toolchain::Build build = context_.build_trusted(task_);
  const CallResult call = CpuRunner(context_, task_, build, target, std::nullopt).call(inputs, setup);
  for (const Finding& finding : call.record.findings) {
    for (SourceLocation& line : lines_of(finding)) faulty_.insert(std::move(line));
  }
  if (!call.returned) return {};

  std::set<SourceLocation> lines;
  const auto is_solutions = [&](const cpu_device::InstructionProfile& it) {
    return build.file_hashes.contains(it.where.file);
  };
  for (const cpu_device::LaunchProfile& launch : call.record.launches) {
    // A kernel that is all the staff's has to be right for any submission.
    if (std::ranges::none_of(launch.instructions, is_solutions)) continue;
    for (const auto& instruction : launch.instructions) lines.insert(without_folder(instruction.where));
  }
  std::vector<Finding> host_calls;
  for (const cpu_device::ApiCalls& site : call.activity.sites)
    host_calls.push_back({.host_stack = site.stack});
  context_.compiler.locate(build, host_calls);
  for (const Finding& located : host_calls) lines.insert(without_folder(located.where));
  return lines;
}

void StaffLines::find_blame(CallResult& call, const Inputs& inputs, const CpuCall& setup,
                            const cpu_device::Target& target) {
  const auto in_doubt = [&](const Finding& finding) { return is_in_doubt(call, finding); };
  if (!call.returned || std::ranges::none_of(call.record.findings, in_doubt) ||
      !std::filesystem::exists(task_.solution()))
    return;
  const std::set<SourceLocation> passed = lines_passed_by_reference(inputs, setup, target);
  const auto was_passed = [&](const SourceLocation& where) { return passed.contains(where); };
  for (Finding& finding : call.record.findings) {
    if (!in_doubt(finding) || !std::ranges::all_of(lines_of(finding), was_passed)) continue;
    if (finding.kind == FindingKind::race) finding.severity = Severity::error;
    finding.blame = Blame::submission;
    finding.cure =
        "This line is the course's, and it works with the reference solution. Check how your code uses it. " +
        finding.cure;
  }
}

}  // namespace warpgrade::judge
