// warpgrade-run: builds a stand-alone CUDA program and runs it on the CPU device.
// It may use the judge's libraries, so that its build, target and rules are those of a grade.
#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <nlohmann/json.hpp>
#include <set>
#include <span>

#include "common/cores.hpp"
#include "common/files.hpp"
#include "common/grader_error.hpp"
#include "judge/context/installation.hpp"
#include "judge/execution/assessment.hpp"
#include "judge/execution/cpu_runner.hpp"
#include "sandbox/machine.hpp"
#include "sandbox/process.hpp"
#include "toolchain/toolchain.hpp"

namespace warpgrade {
namespace {

constexpr int found_a_fault = 1;
constexpr int our_fault = 2;
// Some minutes of work: enough for any exercise, and an endless kernel is still named in the end.
constexpr std::uint64_t instruction_budget = 20'000'000'000;

constexpr unsigned compile_seconds = 1800;

struct RunOptions {
  toolchain::Options toolchain;
  toolchain::Source source{.stand_alone = true};
  judge::Assignment assignment;
  std::filesystem::path findings;
  bool checks = true;
  std::vector<std::string> arguments;
};

RunOptions parse_arguments(std::span<char*> words) {
  RunOptions options{.toolchain = judge::toolchain_options({}, {})};
  toolchain::Source& source = options.source;
  for (auto word = words.begin(); word != words.end();) {
    const std::string_view name = *word++;
    const auto value = [&] {
      if (word == words.end()) throw GraderError(fmt::format("{} needs a value", name));
      return *word++;
    };
    if (name == "--nvcc") {
      options.toolchain.nvcc = value();
    } else if (name == "--cache") {
      options.toolchain.cache = value();
    } else if (name == "--architecture") {
      options.assignment.target.architecture = std::stoi(value());
    } else if (name == "--settings") {
      options.assignment = judge::read_target_and_rules(nlohmann::json::parse(value()));
    } else if (name == "--root") {
      source.root = value();
    } else if (name == "--include") {
      source.project.include_folders.emplace_back(value());
    } else if (name == "--nvcc-flag") {
      source.project.nvcc_flags.emplace_back(value());
    } else if (name == "--findings") {
      options.findings = value();
    } else if (name == "--no-checks") {
      options.checks = false;
    } else if (name == "--") {
      options.arguments.assign(std::exchange(word, words.end()), words.end());
    } else if (source.file.empty()) {
      source.file = std::filesystem::canonical(name);
    } else {
      source.project.other_files.push_back(std::filesystem::canonical(name));
    }
  }
  if (source.root.empty()) source.root = source.file.parent_path();
  options.toolchain.architecture = options.assignment.target.architecture;
  options.toolchain.compile_seconds = compile_seconds;
  options.toolchain.compile_memory_bytes = sandbox::usable_memory();
  return options;
}

// The program is the user's own, and gets their files and environment.
sandbox::Command command_for(const RunOptions& options, const toolchain::Build& build, int channel) {
  sandbox::Command command{
      .arguments = {build.cpu_program.string()},
      .readable = {"/"},
      .writable = {"/"},
      .directory = std::filesystem::current_path(),
      .descriptors = {{0, 0}, {1, 1}, {2, 2}, {cpu_device::device_channel_descriptor, channel}},
      .limits = {.memory_bytes = sandbox::usable_memory(), .file_bytes = std::uint64_t{1} << 40},
      .as_caller = true};
  command.arguments.insert(command.arguments.end(), options.arguments.begin(), options.arguments.end());
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const std::size_t split = text.find('=');
    if (split != std::string_view::npos)
      command.environment.emplace(text.substr(0, split), text.substr(split + 1));
  }
  return command;
}

int execute(const RunOptions& options, const toolchain::Build& build, std::vector<Finding>& findings,
            std::uint64_t& instructions) {
  const bool forgives_unset_memory = options.assignment.advice.contains(FindingKind::uninitialized_read);
  cpu_device::Device device(judge::device_for(build, options.assignment.target, usable_cores(),
                                              judge::zeros_if(forgives_unset_memory)));
  device.begin_case({.checks = options.checks, .instruction_budget = instruction_budget});
  sandbox::Process program(command_for(options, build, device.take_program_channel().get()));
  std::optional<sandbox::Outcome> outcome;
  while (!outcome) outcome = program.wait_for(std::chrono::minutes(1));

  cpu_device::CaseRecord record = device.finish_case();
  for (const cpu_device::LaunchProfile& launch : record.launches) {
    for (const cpu_device::InstructionProfile& instruction : launch.instructions)
      instructions += instruction.warps;
  }
  for (Finding& finding : record.findings) {
    if (options.checks || finding.severity == Severity::error) findings.push_back(std::move(finding));
  }
  if (outcome->end == sandbox::Outcome::End::exited) return outcome->code;
  const bool explained = has_error(findings);
  if (!explained && outcome->code != SIGPIPE)
    findings.push_back({.message = "the program " + sandbox::describe(*outcome)});
  return outcome->end == sandbox::Outcome::End::signalled ? 128 + outcome->code : found_a_fault;
}

int run(const RunOptions& options) {
  const toolchain::Toolchain toolchain(options.toolchain);
  const toolchain::Build build = toolchain.build(options.source);
  std::vector<Finding> findings = build.findings;
  std::uint64_t instructions = 0;
  int status = build.cpu_program.empty() ? found_a_fault : execute(options, build, findings, instructions);
  toolchain.locate(build, findings);
  judge::settle_severities(findings, true, false, options.assignment.advice);
  std::set<std::tuple<FindingKind, Severity, SourceLocation>> seen;
  std::erase_if(findings, [&](const Finding& finding) {
    return !seen.emplace(finding.kind, finding.severity, finding.where).second && finding.where.line != 0;
  });
  if (status == 0 && has_error(findings)) status = found_a_fault;
  if (has_kind(findings, FindingKind::unsupported)) status = our_fault;
  const nlohmann::json result{
      {"findings", findings}, {"diagnostics", build.diagnostics}, {"warp_instructions", instructions}};
  write_file(options.findings, result.dump(1, ' ', false, nlohmann::json::error_handler_t::replace));
  return status;
}

}  // namespace
}  // namespace warpgrade

int main(int count, char** words) {
  try {
    return warpgrade::run(warpgrade::parse_arguments(std::span(words, count).subspan(1)));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "warpgrade: %s\n", error.what());
    return warpgrade::our_fault;
  }
}
