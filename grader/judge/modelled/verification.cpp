#include "judge/modelled/verification.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>

#include "judge/modelled/projection.hpp"

namespace warpgrade::judge {
namespace {

using cpu_device::Sampling;
using Status = Estimate::Status;

// In warp instructions.
constexpr Sampling first_sample{
    .blocks = 4, .instructions = 1'000'000, .enough = 8'000'000, .completion_allowance = 24'000'000};
constexpr Sampling larger_sample{
    .blocks = 32, .instructions = 16'000'000, .enough = 24'000'000, .completion_allowance = 24'000'000};
constexpr std::uint64_t sample_budget = 200'000'000;
constexpr std::uint64_t full_run_budget = 600'000'000;
constexpr std::uint64_t everything = ~std::uint64_t{0} / 2;

constexpr double standard_errors = 4;  // How far an honest sample may stray.
constexpr double slack = 0.03;
constexpr double same_work = 0.9;      // Small sizes waste more on their edges.
constexpr double same_traffic = 0.6;   // And there a preparing kernel weighs more.
constexpr double skipped_work = 0.75;  // Strassen's method gets down to here.
constexpr double surplus_work = 1.25;
constexpr double same_code = 0.9;
constexpr double token_work = 0.25;

struct Run {
  Trial trial;
  Projection projection;
  std::vector<Finding> errors;
  std::string size;

  bool clean() const { return trial.returned && errors.empty(); }
  bool right() const { return clean() && trial.mismatches.empty(); }
  bool has(FindingKind kind) const { return has_kind(trial.record.findings, kind); }

  // Each sampled block has written final results, which no missing block would have added to.
  bool stands_alone() const {
    return clean() && !projection.complete && !projection.cut_short && !projection.blocks_interact &&
           projection.written_by_samples && trial.written > 0;
  }

  // No block that ran can have depended on one that did not.
  bool lacks_nothing() const {
    const auto is_whole = [](const auto& launch) {
      return launch.launches == 1 && launch.blocks_executed == launch.blocks_launched;
    };
    const auto& launches = trial.record.launches;
    return !launches.empty() && !projection.blocks_interact && launches.back().launches == 1 &&
           std::all_of(launches.begin(), launches.end() - 1, is_whole);
  }

  // Host code, though, may have combined their results with missing ones, or ended the program over them.
  bool is_to_blame() const {
    const bool bad_access = has(FindingKind::out_of_bounds) || has(FindingKind::misaligned) ||
                            has(FindingKind::use_after_free) || has(FindingKind::input_modified);
    const bool bad_result = stands_alone() && trial.wrong > 0 && !trial.results_pass_through_host;
    return lacks_nothing() && ((bad_access && !errors.empty()) || bad_result);
  }
};

Verification verified(const Run& run, std::string explanation, double correction = 1) {
  return {.status = Status::verified,
          .explanation = std::move(explanation),
          .trial = run.trial,
          .correction = correction};
}

Verification failed(const Run& run) {
  if (run.has(FindingKind::unsupported))
    return {.status = Status::open,
            .explanation = fmt::format("The CPU device cannot run the solution at {}.", run.size)};
  if (run.has(FindingKind::timeout))
    return {.status = Status::rejected,
            .explanation = fmt::format("The call did not end in time at {}.", run.size)};
  return {.status = Status::rejected,
          .explanation = fmt::format("The call fails at {}.", run.size),
          .errors = run.errors.empty() ? run.trial.mismatches : run.errors};
}

Verification shirked(const Run& run) {
  const std::string text = fmt::format("At {} the kernels do only {:.0f}% of the work that the result needs.",
                                       run.size, 100 * run.projection.work);
  return {.status = Status::rejected, .explanation = text, .staff_flag = text};
}

Verification undecided(const Run& run) {
  const std::string text = fmt::format(
      "At {} a sample of the blocks can't be verified, and all of them would take too long.", run.size);
  return {.status = Status::open, .explanation = text, .staff_flag = text};
}

class Verifier {
 public:
  Verifier(ModelBench& bench, std::uint32_t multiprocessors, std::uint64_t seed)
      : bench_(bench), multiprocessors_(multiprocessors), seed_(seed) {}

  Verification verify() {
    Run sample = run_sample(first_sample);
    if (is_inconclusive(sample)) sample = run_sample(larger_sample);
    if (sample.has(FindingKind::unsupported)) return failed(sample);
    if (sample.projection.complete) return judge_full_run(sample);
    if (sample.is_to_blame()) return failed(sample);
    if (auto verification = by_its_results(sample)) return *verification;
    return with_the_hosts_share(by_a_smaller_run(sample), sample);
  }

 private:
  Run run(TrialSize size, std::uint64_t budget, const std::optional<Sampling>& sampling) {
    // The checked cases have looked for races and uninitialised reads, which a sample would be full of.
    const cpu_device::CaseOptions options{.checks = false,
                                          .count_traffic = size == TrialSize::timed,
                                          .instruction_budget = budget,
                                          .weighs_slow_instructions = false,
                                          .sampling = sampling};
    const TrialDemand demand = bench_.demand(size);
    Run run{.trial = bench_.run(size, options, multiprocessors_), .size = demand.size};
    run.projection = project(run.trial, demand);
    std::ranges::copy_if(run.trial.record.findings, std::back_inserter(run.errors),
                         [](const Finding& finding) { return finding.severity == Severity::error; });
    return run;
  }

  Run run_sample(Sampling sampling) {
    sampling.seed = seed_;
    return run(TrialSize::timed, sample_budget, sampling);
  }

  const Run& smaller() {
    if (!smaller_)
      smaller_ = run(TrialSize::smaller, bench_.demand(TrialSize::smaller).instruction_budget, {});
    return *smaller_;
  }

  // A few blocks may all be busy in a grid that is mostly idle, or all lie on the edge.
  bool is_inconclusive(const Run& sample) {
    const Projection& projection = sample.projection;
    if (projection.complete || projection.cut_short || sample.is_to_blame()) return false;
    if (projection.uneven) return true;
    if (sample.stands_alone()) return std::abs(projection.coverage - 1) > slack;
    const double expected = smaller().projection.work;
    return projection.work > surplus_work * expected || projection.work < same_work * std::min(1.0, expected);
  }

  Verification judge_full_run(const Run& full) {
    if (!full.right()) return failed(full);
    const double work = full.projection.work;
    if (work < token_work && work < token_work * smaller().projection.work) return shirked(full);
    return verified(full, "Every block was executed, and the result is right.");
  }

  static std::optional<Verification> by_its_results(const Run& sample) {
    if (!sample.stands_alone() || sample.trial.wrong > 0) return {};
    const Projection& projection = sample.projection;
    const double correction = projection.uneven ? 1 / projection.coverage : 1;
    const double noise =
        slack + standard_errors * projection.coverage_error * std::max(1.0, projection.coverage);
    if (projection.coverage < 1 - noise || projection.work * correction < same_work) return {};

    std::uint64_t executed = 0;
    std::uint64_t launched = 0;
    for (const auto& launch : sample.trial.record.launches) {
      executed += launch.blocks_executed;
      launched += launch.blocks_launched;
    }
    return verified(
        sample,
        fmt::format("{} of {} blocks were executed; their results are right and add up to the whole.",
                    executed, launched),
        correction);
  }

  // The sample's counters are trusted as far as they are those of the verified run, grown with the size.
  Verification by_a_smaller_run(const Run& sample) {
    if (!smaller().right()) return failed(smaller());
    const Projection& small = smaller().projection;
    const Projection& large = sample.projection;
    const double needed = std::min(1.0, small.work);
    const double most_work = large.work * (1 + standard_errors * large.work_error);
    const bool alike = large.work > 0 && share_of_code_seen(sample.trial, smaller().trial) >= same_code &&
                       large.bytes_per_work >= same_traffic * small.bytes_per_work;
    const auto corrected = [&](double correction) {
      return verified(sample,
                      fmt::format("A full run at {} is right, and the sample at {} is held to its work.",
                                  smaller().size, sample.size),
                      correction);
    };

    if (large.cut_short && alike) {
      // Blocks that draw their work from a counter take more than their share when the others are missing.
      const double correction = small.work / large.work;
      return corrected(large.blocks_interact ? correction : std::max(1.0, correction));
    }
    if (large.cut_short) return undecided(sample);

    // A sample whose own results are wrong or too few is not saved by doing a proper amount of work.
    const bool doubtful = sample.stands_alone() &&
                          (sample.trial.wrong > 0 ? sample.lacks_nothing() : large.coverage < same_work);
    if (alike && !doubtful && most_work >= std::max(same_work * small.work, needed - slack))
      return corrected(large.uneven ? small.work / large.work : std::max(1.0, needed / large.work));

    // Methods that save multiplications take several kernels, so only those get the benefit of a full run.
    const bool too_little = sample.clean() && most_work < skipped_work * needed;
    if (too_little && sample.trial.record.launches.size() == 1) return shirked(sample);
    if (large.instructions < full_run_budget * same_work) {
      const Run full =
          run(TrialSize::timed, full_run_budget,
              Sampling{.seed = seed_, .longest_block = full_run_budget, .completion_allowance = everything});
      if (full.projection.complete) return judge_full_run(full);
    }
    if (too_little) return shirked(sample);
    if (!alike) return undecided(sample);
    Verification verification = corrected(std::max(1.0, small.work / large.work));
    verification.staff_flag = fmt::format(
        "At {} the sampled blocks' work or results differ from those at {}, where all were verified.",
        sample.size, smaller().size);
    return verification;
  }

  // The host's time can't be counted, so products that are left to it must not come free.
  Verification with_the_hosts_share(Verification verification, const Run& sample) {
    const double work = sample.projection.work * verification.correction;
    const bool host_may_multiply =
        sample.trial.results_pass_through_host && bench_.demand(TrialSize::timed).multiply_adds > 0;
    if (verification.status != Status::verified || !host_may_multiply || work <= 0 || work >= skipped_work)
      return verification;
    verification.correction /= work;
    verification.staff_flag =
        fmt::format("The kernels do only {:.0f}% of the work, and are charged for all of it.", 100 * work);
    verification.explanation += " " + verification.staff_flag;
    return verification;
  }

  ModelBench& bench_;
  std::uint32_t multiprocessors_;
  std::uint64_t seed_;
  std::optional<Run> smaller_;
};

}  // namespace

Verification verify_timed_call(ModelBench& bench, std::uint32_t multiprocessors, std::uint64_t seed) {
  return Verifier(bench, multiprocessors, seed).verify();
}

}  // namespace warpgrade::judge
