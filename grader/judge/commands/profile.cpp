#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include <algorithm>
#include "cpu_device/model/advice.hpp"
#include "cpu_device/model/kernel_profile.hpp"
#include "judge/commands/commands.hpp"
#include "judge/commands/request.hpp"
#include "judge/grading/verdict.hpp"
#include "judge/report/findings_report.hpp"
#include "judge/runtime/modelling.hpp"

namespace warpgrade::judge {
namespace {

using nlohmann::json;

[[noreturn]] void refuse_profile(const Task& task, const std::string& reason) {
  throw BadInput(Mistake{.message = fmt::format("{} has no profile: {}", task.name, reason),
                         .cure = "Grade the task to see why, with make test."});
}

const Task& profiled_task(const json& request, const Assignment& assignment) {
  std::vector<const Task*> tasks = chosen_tasks(request, assignment);
  std::erase_if(tasks, [](const Task* task) { return task->timed.empty(); });
  if (tasks.size() == 1) return *tasks[0];
  std::string names;
  for (const Task& task : assignment.tasks)
    names += task.timed.empty() ? "" : (names.empty() ? "" : ", ") + task.name;
  throw BadInput(Mistake{
      .message = "a profile is of one task that has a timed size",
      .cure = names.empty() ? "This assignment has none." : "Name one with TASK= or --task: " + names + "."});
}

}  // namespace

json commands::profile(const json& request) {
  const auto context = open_context(request);
  const Task& task = profiled_task(request, context->assignment);
  TaskResult quoted(task);
  quoted.root = request.at("submission").get<std::string>();
  const auto files =
      Upload(context->assignment, quoted.root, {}, {}, false).choose(task, named_files(request, task));
  if (files.size() != 1) refuse_profile(task, task.file + " is missing, or is there more than once");
  const toolchain::Build build = context->build_submission(task, quoted.root, files[0]);
  if (build.cpu_program.empty()) refuse_profile(task, "it does not compile for the CPU device");
  quoted.note_files_of(build);

  const Timed& timed = *std::ranges::max_element(task.timed, {}, &Timed::points);
  const Oracle oracle = context->load_oracle(task);
  CpuChecker checker(*context, oracle, build);
  const auto [run, outcome] =
      model_runtime(*context, oracle, timed, build, checker, [](const char*, double, double) {});
  if (!outcome.runtime) refuse_profile(task, outcome.note);

  const model::Gpu gpu = model::gpu_named(context->assignment.modelled_gpu);
  std::vector<Finding> advice = model::advise(gpu, run.call);
  context->compiler.locate(build, advice);
  std::vector<CaseFinding> shown;
  for (Finding& finding : advice) shown.push_back({std::move(finding)});
  return {{"task", task.name},
          {"size", timed.at.name},
          {"gpu", gpu.name},
          {"ms", outcome.runtime->ms},
          {"reference_ms", outcome.runtime->reference_ms},
          {"breakdown", outcome.runtime->breakdown},
          {"sampled", run.end != TimedRun::End::right},
          {"kernels", model::profile_kernels(gpu, run.call)},
          {"advice", findings_report(shown, quoted)},
          {"file_hashes", build.file_hashes}};
}

}  // namespace warpgrade::judge
