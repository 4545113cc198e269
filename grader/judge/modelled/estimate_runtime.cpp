#include <fmt/core.h>

#include "cpu_device/model/advice.hpp"
#include "cpu_device/model/estimate.hpp"
#include "judge/modelled/verification.hpp"
#include "judge/runtime/model_bench.hpp"

namespace warpgrade::judge {
namespace {

// Four digits are more than the model knows, and hide the last bits, in which maths libraries differ.
double four_digits(double value) { return std::stod(fmt::format("{:.3e}", value)); }

}  // namespace

Estimate estimate_runtime(ModelBench& bench, const std::string& gpu_name, std::uint64_t seed) {
  const model::Gpu gpu = model::gpu_named(gpu_name);
  Verification verification = verify_timed_call(bench, static_cast<std::uint32_t>(gpu.multiprocessors), seed);
  Estimate estimate{.status = verification.status,
                    .gpu = gpu.name,
                    .explanation = std::move(verification.explanation),
                    .findings = std::move(verification.errors),
                    .staff_flag = std::move(verification.staff_flag)};
  if (estimate.status != Estimate::Status::verified) return estimate;

  Trial& trial = verification.trial;
  const model::Call call{.launches = std::move(trial.record.launches),
                         .kernels = bench.kernels(),
                         .correction = verification.correction,
                         .bytes_copied_on_device = static_cast<double>(trial.record.bytes_copied_on_device),
                         .bytes_transferred = static_cast<double>(trial.bytes_transferred),
                         .bytes_processed_on_host = static_cast<double>(trial.bytes_processed_on_host)};
  const model::Prediction prediction = model::predict(gpu, call);
  estimate.ms = four_digits(prediction.ms);
  estimate.explanation += " " + prediction.explanation;
  estimate.findings = model::advise(gpu, call);
  for (const auto& [name, ms] : prediction.terms) estimate.breakdown[name] = four_digits(ms);
  return estimate;
}

}  // namespace warpgrade::judge
