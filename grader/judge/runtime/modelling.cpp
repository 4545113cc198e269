#include "judge/runtime/modelling.hpp"

#include <fmt/format.h>

#include "common/sha256.hpp"
#include "judge/execution/assessment.hpp"
#include "judge/execution/cpu_runner.hpp"
#include "judge/runtime/figures.hpp"
#include "judge/runtime/model_bench.hpp"

namespace warpgrade::judge {
namespace {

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

  Trial run(TrialSize size, const cpu_device::CaseOptions& options, std::uint32_t multiprocessors) override {
    cpu_device::Target target = session_.assignment.target;
    target.multiprocessors = multiprocessors;
    seed_ = derive_seed(seed_, "trial");
    const Inputs inputs =
        prepared_inputs(session_, oracle_, scalars_at(size), {}, derive_seed(seed_, "inputs"));
    CpuRunner runner(session_, task_, build_, target);
    CallResult call = runner.call(inputs, options);
    Comparison comparison =
        assess(session_, oracle_, inputs, call, options.sampling ? Coverage::written : Coverage::all,
               derive_seed(seed_, "check"));
    return {.record = std::move(call.record),
            .returned = call.returned,
            .written = comparison.written,
            .checked = comparison.checked,
            .wrong = comparison.wrong,
            .mismatches = std::move(comparison.findings)};
  }

 private:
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
  return outcome;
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
