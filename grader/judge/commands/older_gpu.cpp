#include "judge/commands/older_gpu.hpp"

#include <fmt/format.h>

#include "common/sha256.hpp"
#include "judge/grading/case_grader.hpp"
#include "judge/report/findings_report.hpp"
#include "judge/runtime/measurement.hpp"
#include "sandbox/machine.hpp"

namespace warpgrade::judge {
namespace {

using nlohmann::json;

// The finished grade waits for this run, so a GPU that hangs or stays locked must not hold it up for long.
constexpr std::chrono::minutes longest_older_gpu_run{2};
// The inputs, the arena, the answers and the program's own. Running out of memory would lose the grade too.
constexpr std::uint64_t copies_of_buffers = 4;

// As if that GPU were the target, so that the usual builds and runs serve.
GradingContext retargeted(const GradingContext& context) {
  Assignment assignment = context.assignment;
  Settings settings = context.settings;
  settings.gpu = std::exchange(settings.older_gpu, std::nullopt);
  settings.deadline.at = std::min(settings.deadline.at, Clock::now() + longest_older_gpu_run);
  assignment.target.architecture = settings.gpu->architecture;
  return {std::move(assignment), std::move(settings)};
}

bool nvcc_knows_target(const GradingContext& context) try {
  return !context.compiler.version().empty();
} catch (const GraderError&) {
  return false;
}

// What failed on the CPU device stays off the GPU, which an endless kernel would hold up.
bool has_passed(const json& graded, const std::string& case_name) {
  return std::ranges::any_of(graded.at("cases"), [&](const json& each) {
    return each.at("name") == report_text(case_name) && each.at("verdict") == "passed";
  });
}

// A task with no timed size is timed at its largest case.
std::vector<Timed> workloads_of(const Task& task, const json& graded) {
  const auto is_failed_workload = [](const json& each) { return each.at("max_score") == 0; };
  if (std::ranges::any_of(graded.at("cases"), is_failed_workload)) return {};
  if (!task.timed.empty()) return task.timed;
  const auto size = [&](const Case& each) {
    if (each.hidden || !has_passed(graded, each.name)) return -1.0;
    return task.is_complete(each.scalars) ? task.work(each.scalars) : 0;
  };
  const Case& largest = *std::ranges::max_element(task.cases, {}, size);
  if (size(largest) < 0) return {};
  return {Timed{.at = largest}};
}

std::string failure_at(const std::string& size, const std::vector<Finding>& findings) {
  return fmt::format("It fails at {}: {}.", size, std::ranges::min_element(findings, outranks)->message);
}

// Returns why it had to stop, or nothing.
std::string run_and_time(const GradingContext& context, const Task& task, const toolchain::Build& build,
                         const json& graded, json& times) {
  const Oracle oracle = context.load_oracle(task);
  GpuRunner gpu(context, task, build);
  CpuChecker cpu(context, oracle, build);
  RuleJudge rules(task);
  CaseGrader cases(context, oracle, cpu, rules, nullptr);
  for (std::size_t index = 0; index < task.cases.size(); ++index) {
    const Case& each = task.cases[index];
    if (each.hidden || !has_passed(graded, each.name)) continue;
    CaseResult result;
    cases.run_on_gpu(index, gpu, false, result);
    if (has_error(result.findings)) return failure_at(each.name, result.findings);
  }
  if (context.settings.runtime == RuntimeSource::none) return "";
  for (const Timed& timed : workloads_of(task, graded)) {
    if (task.is_complete(timed.at.scalars) &&
        copies_of_buffers * task.bytes(&Argument::is_buffer, timed.at.scalars) > sandbox::usable_memory())
      return fmt::format("This machine has too little memory to time it at {}.", timed.at.name);
    const RuntimeOutcome outcome = measure_alone(context, oracle, timed, gpu);
    if (!outcome.runtime) return failure_at(timed.at.name, outcome.findings);
    times.push_back({{"size", report_text(timed.at.name)},
                     {"ms", outcome.runtime->ms},
                     {"cut_short", outcome.runtime->cut_short}});
  }
  return "";
}

std::string build_and_run(const GradingContext& context, const Task& task, const std::filesystem::path& root,
                          const std::filesystem::path& file, const json& graded, json& times) {
  const Settings& settings = context.settings;
  const int architecture = settings.gpu->architecture;
  if (!nvcc_knows_target(context)) return fmt::format("This nvcc cannot compile for sm_{}.", architecture);
  const toolchain::Build build = context.build_submission(task, root, file);
  if (build.gpu_program.empty())
    return fmt::format("It does not compile for sm_{}, so it was not run there.", architecture);

  const std::string key =
      "older-gpu-" + sha256(fmt::format("{} {} {} {} {}", context.key(), task.key, build.key,
                                        settings.gpu->name, settings.secret_seed));
  // A data file is no part of the key.
  const bool may_reuse = settings.reuse && task.cases.front().data.empty();
  if (const auto known = may_reuse ? context.results.recall(key) : std::nullopt) {
    times = json::parse(*known);
    return "";
  }
  const std::string problem = run_and_time(context, task, build, graded, times);
  if (problem.empty() && !times.empty()) context.results.remember(key, times.dump());
  return problem;
}

}  // namespace

json run_on_older_gpu(const GradingContext& context, const Task& task, const std::filesystem::path& root,
                      const std::filesystem::path& file, const json& graded) {
  json times = json::array();
  std::string note;
  try {
    note = build_and_run(retargeted(context), task, root, file, graded, times);
  } catch (const std::exception& error) {
    const std::string_view reason = error.what();
    note = fmt::format("It could not be run there: {}.", reason.substr(0, reason.find('\n')));
  }
  return {
      {"gpu", report_text(context.settings.older_gpu->name)}, {"times", times}, {"note", report_text(note)}};
}

}  // namespace warpgrade::judge
