#include "judge/runtime/modelling.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "common/sha256.hpp"
#include "judge/execution/assessment.hpp"
#include "judge/execution/cpu_runner.hpp"
#include "judge/runtime/figures.hpp"
#include "judge/runtime/model_bench.hpp"

namespace warpgrade::judge {
namespace {

bool is_sample(const cpu_device::CaseRecord& record) {
  return std::ranges::any_of(record.launches, [](const cpu_device::LaunchProfile& launch) {
    return launch.cut_short || launch.blocks_executed < launch.blocks_launched;
  });
}

class CpuBench final : public ModelBench {
 public:
  CpuBench(const Session& session, const Oracle& oracle, const toolchain::Build& build, std::uint64_t seed)
      : session_(session), oracle_(oracle), task_(oracle.task()), build_(build), seed_(seed) {}

  TrialDemand demand(TrialSize size) const override {
    const Scalars& scalars = scalars_at(size);
    return {.size = task_.size_name(scalars),
            .multiply_adds = task_.multiply_adds(scalars),
            .input_bytes = task_.bytes(&Argument::is_read, scalars),
            .output_bytes = task_.bytes(&Argument::is_compared, scalars),
            .output_elements = task_.elements(&Argument::is_compared, scalars),
            .instruction_budget = task_.budget(scalars)};
  }

  const std::map<std::string, toolchain::KernelResources>& kernels() const override { return build_.kernels; }

  Trial run(TrialSize size, cpu_device::CaseOptions options, std::uint32_t multiprocessors) override {
    cpu_device::Target target = session_.assignment.target;
    target.multiprocessors = multiprocessors;
    seed_ = derive_seed(seed_, "trial");
    const Inputs inputs =
        prepared_inputs(session_, oracle_, scalars_at(size), {}, derive_seed(seed_, "inputs"));
    const std::vector<std::uint64_t> marked_bytes = place_landmarks(inputs, options);
    CpuRunner runner(session_, task_, build_, target);
    CallResult call = runner.call(inputs, options);
    const std::vector<Memory> copies = hide_cleared_elements(inputs, call);
    const Coverage whole = size == TrialSize::timed ? Coverage::projected : Coverage::all;
    Comparison comparison =
        assess(session_, oracle_, inputs, call, is_sample(call.record) ? Coverage::written : whole,
               derive_seed(seed_, "check"));
    Trial trial{.record = std::move(call.record),
                .returned = call.returned,
                .written = comparison.written,
                .checked = comparison.checked,
                .wrong = comparison.wrong,
                .mismatches = std::move(comparison.findings)};
    for (std::size_t i = 0; i < marked_bytes.size(); ++i)
      trial.bytes_processed_on_host += trial.record.landmarks_seen[i] ? 0 : marked_bytes[i];
    trial.bytes_transferred = own_transfers(inputs.scalars, trial.record);
    const auto on_host = [](const Argument& argument) {
      return argument.is_compared() && !argument.on_device;
    };
    trial.results_pass_through_host =
        trial.bytes_transferred > 0 || std::ranges::any_of(task_.arguments, on_host);
    return trial;
  }

 private:
  // Gives the size of the input that each landmark stands for.
  std::vector<std::uint64_t> place_landmarks(const Inputs& inputs, cpu_device::CaseOptions& options) const {
    std::vector<std::uint64_t> sizes;
    for (std::size_t index = 0; index < task_.arguments.size() && sizes.size() < cpu_device::most_landmarks;
         ++index) {
      const Argument& argument = task_.arguments[index];
      const Memory& buffer = inputs.buffers[index];
      const std::size_t places = buffer.size() / sizeof(cpu_device::Landmark);
      if (!argument.is_read() || argument.on_device || places == 0) continue;
      options.landmarks[sizes.size()] =
          buffer.as<cpu_device::Landmark>()[derive_seed(seed_, argument.name) % places];
      sizes.push_back(buffer.size());
    }
    return sizes;
  }

  // Where a solution may have cleared an output first, a zero is no sign that a sampled block wrote there.
  std::vector<Memory> hide_cleared_elements(const Inputs& inputs, CallResult& call) const {
    std::vector<Memory> copies;
    const bool one_step = call.record.bytes_copied_on_device == 0 && call.record.launches.size() == 1;
    if (!call.returned || !is_sample(call.record) || one_step) return copies;
    for (std::size_t index = 0; index < task_.arguments.size(); ++index) {
      const Argument& argument = task_.arguments[index];
      if (argument.role != Argument::Role::output) continue;
      copies.push_back(with_zeros_as_poison(matrix_of(argument, inputs.scalars, call.outputs[index])));
      call.outputs[index] = copies.back().data();
    }
    return copies;
  }

  std::uint64_t own_transfers(const Scalars& scalars, const cpu_device::CaseRecord& record) const {
    std::uint64_t by_harness = 0;
    for (const Argument& argument : task_.arguments) {
      if (!argument.is_buffer()) continue;
      if (!argument.on_device) return 0;
      const int trips =
          (argument.is_read() ? 1 : 0) + (argument.is_compared() || argument.must_not_change() ? 1 : 0);
      by_harness += trips * argument.buffer_bytes(scalars);
    }
    return record.bytes_transferred - std::min(by_harness, record.bytes_transferred);
  }

  const Scalars& scalars_at(TrialSize size) const {
    return size == TrialSize::timed ? task_.timed->at : task_.timed->smaller;
  }

  const Session& session_;
  const Oracle& oracle_;
  const Task& task_;
  const toolchain::Build& build_;
  std::uint64_t seed_;
};

Estimate estimate_for(const Session& session, const Oracle& oracle, const toolchain::Build& build,
                      std::uint64_t seed) {
  seed = derive_seed(seed, oracle.task().name + "/model");
  CpuBench bench(session, oracle, build, seed);
  return estimate_runtime(bench, session.assignment.modelled_gpu, derive_seed(seed, "blocks"));
}

}  // namespace

RuntimeOutcome model_runtime(const Session& session, const Oracle& oracle, const toolchain::Build& build) {
  Estimate estimate = estimate_for(session, oracle, build, session.settings.secret_seed);
  RuntimeOutcome outcome{.open = estimate.status == Estimate::Status::open,
                         .note = estimate.explanation,
                         .findings = std::move(estimate.findings)};
  if (!estimate.staff_flag.empty()) outcome.flags.push_back({"model", estimate.staff_flag});
  if (estimate.status != Estimate::Status::verified || has_error(outcome.findings)) return outcome;
  outcome.runtime = Runtime{.gpu = estimate.gpu,
                            .ms = estimate.ms,
                            .reference_ms = modelled_reference_ms(session, oracle),
                            .reference_recorded = !std::filesystem::exists(oracle.task().solution()),
                            .breakdown = std::move(estimate.breakdown)};
  if (!leaves_points_to_gain(oracle.task(), *outcome.runtime)) outcome.findings.clear();
  return outcome;
}

bool leaves_points_to_gain(const Task& task, const Runtime& runtime) {
  return task.timed->curve.share_at(runtime.ms / runtime.reference_ms) < 1;
}

std::vector<Finding> performance_advice(const Session& session, const Oracle& oracle,
                                        const toolchain::Build& build) try {
  std::vector<Finding> findings = estimate_for(session, oracle, build, session.settings.secret_seed).findings;
  std::erase_if(findings, [](const Finding& finding) { return finding.kind != FindingKind::performance; });
  return findings;
} catch (const GraderError&) {
  return {};  // The measured grade stands without advice.
}

double modelled_reference_ms(const Session& session, const Oracle& oracle) {
  const Task& task = oracle.task();
  if (!std::filesystem::exists(task.solution())) {
    const Figures figures = read_figures(task);
    const auto recorded = figures.modelled.find(session.assignment.modelled_gpu);
    if (recorded != figures.modelled.end()) return recorded->second;
    throw GraderError("the task has neither a reference solution nor its recorded time");
  }
  const std::string key = "modelled-" + sha256(task.key + session.key());
  if (const auto known = session.results.recall(key)) return std::stod(*known);
  // One seed for everyone, so that a class is held to one figure.
  const Estimate estimate = estimate_for(session, oracle, session.build_trusted(task, false), 0);
  if (estimate.status != Estimate::Status::verified || has_error(estimate.findings)) {
    throw GraderError("the model cannot verify the reference solution of " + task.name);
  }
  session.results.remember(key, fmt::format("{}", estimate.ms));
  return estimate.ms;
}

}  // namespace warpgrade::judge
