#include "judge/runtime/samples.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace warpgrade::judge {
namespace {

// A median of fewer samples is at the mercy of one stall, and more than the most rarely improve it.
constexpr std::size_t fewest_samples = 7;
constexpr std::size_t most_samples = 25;
// The standard error of the ratio, at which points move by far less than anyone would notice.
constexpr double wanted_precision = 0.004;
// For how long one submission may keep a whole class off the GPU. Past it, a few samples must do, and one
// alone once that many budgets are spent.
constexpr double holding_budget_seconds = 1.0;
constexpr std::size_t samples_past_budget = 3;
constexpr double budgets_for_one_sample = 3;
// For a normal distribution: 1.4826 deviations make a sigma, and a median's error is 1.2533 times a mean's.
constexpr double median_error_per_deviation = 1.858;

// An idle GPU answers in about 0.01 ms. A busy one first finishes another program's time slice.
constexpr double busy_probe_ms = 0.3;
// Over ten times the wanted precision, which the reference reaches on an undisturbed GPU.
constexpr double unsteady_uncertainty = 0.05;
// Cards of one kind differ by much less.
constexpr double throttled_slowdown = 1.5;

// How far the judge's clock may exceed an honest claim: a share of the claim, a multiple of the harness's
// overhead, and a constant. A cycle includes the transfers around the call, and so varies more.
constexpr double claim_margin = 1.02;
struct ClockMargin {
  double overhead_factor;
  double slack_ms;
};
constexpr ClockMargin call_margin{1.25, 0.05};
constexpr ClockMargin cycle_margin{2, 1};

double median(std::vector<double> values) {
  if (values.empty()) return 0;
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

template <typename Part>
std::vector<double> each_sample(const Series& series, Part part) {
  std::vector<double> values;
  for (const Sample& sample : series) values.push_back(std::invoke(part, sample));
  return values;
}

// No claim can exceed what the judge saw.
double whole_of(const Sample& sample) { return std::clamp(sample.reported, 0.0, sample.call); }
double transfers_of(const Sample& sample) { return std::clamp(sample.transfers, 0.0, whole_of(sample)); }
double scored_of(const Sample& sample) { return whole_of(sample) - transfers_of(sample); }

// The median's standard error, relative to it, from the median deviation of a normal distribution.
double uncertainty(const Series& series) {
  if (series.empty()) return 0;
  const double middle = claimed_ms(series);
  const double deviation =
      median(each_sample(series, [&](const Sample& it) { return std::fabs(scored_of(it) - middle); }));
  return middle > 0 ? median_error_per_deviation * deviation / middle / std::sqrt(series.size()) : 0;
}

}  // namespace

double median_of(const Series& series, double Sample::*part) { return median(each_sample(series, part)); }

double claimed_ms(const Series& series) { return median(each_sample(series, scored_of)); }

double unavoidable_seconds(const Series& series) {
  if (series.empty()) return 0;
  return std::ranges::min(each_sample(series, &Sample::cycle)) * static_cast<double>(series.size() + 1) / 1e3;
}

bool is_precise(const Series& series) {
  return series.size() >= fewest_samples && uncertainty(series) <= wanted_precision / std::sqrt(2.0);
}

bool is_enough(const Series& own, const Series& reference, double held_seconds) {
  // A slow program's time needs little precision, and holds up everyone else.
  if (held_seconds > holding_budget_seconds)
    return own.size() >=
           (held_seconds > budgets_for_one_sample * holding_budget_seconds ? 1 : samples_past_budget);
  if (own.size() < fewest_samples) return false;
  return own.size() >= most_samples ||
         std::hypot(uncertainty(own), uncertainty(reference)) <= wanted_precision;
}

std::string disturbance(const Series& own, const Series& reference, std::optional<double> recorded_ms) {
  if (median_of(reference.empty() ? own : reference, &Sample::probe) > busy_probe_ms) {
    return "another program is using the GPU";
  }
  if (reference.size() >= fewest_samples && uncertainty(reference) > unsteady_uncertainty) {
    return "the reference solution's time varies too much on this GPU";
  }
  if (recorded_ms && claimed_ms(reference) > throttled_slowdown * *recorded_ms) {
    return "the reference solution runs much slower than it did on this kind of GPU, which may be throttled";
  }
  return "";
}

// The judge's clock also sees the harness's own work, which the reference's samples tell. A busy host only
// ever adds to a sample, so the shortest one decides whether the claim is possible.
std::optional<double> overruling_ms(const Series& own, const Series& reference) {
  if (reference.empty()) return std::nullopt;
  const double claim = median(each_sample(own, whole_of));
  std::optional<double> overruled;
  const auto hold_to = [&](double Sample::*clock, const ClockMargin& margin) {
    const double overhead =
        median(each_sample(reference, [&](const Sample& it) { return it.*clock - whole_of(it); }));
    const std::vector<double> seen = each_sample(own, clock);
    if (claim_margin * claim >= std::ranges::min(seen) - margin.overhead_factor * overhead - margin.slack_ms)
      return;
    overruled = std::max(overruled.value_or(0), median(seen) - overhead);
  };
  hold_to(&Sample::call, call_margin);
  hold_to(&Sample::cycle, cycle_margin);
  if (!overruled) return std::nullopt;
  // Nor is its word on transfers worth anything.
  return *overruled -
         std::min(median(each_sample(own, transfers_of)), median(each_sample(reference, transfers_of)));
}

double unproven_ms(const Series& own, const Series& reference) {
  if (own.empty() || reference.empty()) return 0;
  // A busy driver stalls allocations at random, so only the shortest of each side can be compared.
  const auto least = [](const Series& series) { return std::ranges::min(each_sample(series, transfers_of)); };
  return std::max(0.0, least(own) - least(reference));
}

double plausible_ms(double claimed, double unproven, double modelled) {
  constexpr double model_error = 1.5;  // An honest program gets the benefit of this much error in the model.
  return std::clamp(modelled / model_error, claimed, claimed + unproven);
}

}  // namespace warpgrade::judge
