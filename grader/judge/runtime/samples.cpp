#include "judge/runtime/samples.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace warpgrade::judge {
namespace {

constexpr std::size_t fewest_samples = 7;
constexpr std::size_t most_samples = 25;
constexpr double wanted_precision = 0.004;
constexpr double holding_budget_seconds = 1.0;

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
  return middle > 0 ? 1.858 * deviation / middle / std::sqrt(series.size()) : 0;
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
    return own.size() >= (held_seconds > 3 * holding_budget_seconds ? 1 : 3);
  if (own.size() < fewest_samples) return false;
  return own.size() >= most_samples ||
         std::hypot(uncertainty(own), uncertainty(reference)) <= wanted_precision;
}

std::string disturbance(const Series& own, const Series& reference, std::optional<double> recorded_ms) {
  // An idle GPU answers in about 0.01 ms. A busy one first finishes another program's time slice.
  if (median_of(reference.empty() ? own : reference, &Sample::probe) > 0.3) {
    return "another program is using the GPU";
  }
  if (reference.size() >= fewest_samples && uncertainty(reference) > 0.05) {
    return "the reference solution's time is unsteady";
  }
  if (recorded_ms && claimed_ms(reference) > 1.5 * *recorded_ms) {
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
  const auto hold_to = [&](double Sample::*clock, double factor, double slack_ms) {
    const double overhead =
        median(each_sample(reference, [&](const Sample& it) { return it.*clock - whole_of(it); }));
    const std::vector<double> seen = each_sample(own, clock);
    if (1.02 * claim >= std::ranges::min(seen) - factor * overhead - slack_ms) return;
    overruled = std::max(overruled.value_or(0), median(seen) - overhead);
  };
  hold_to(&Sample::call, 1.25, 0.05);
  hold_to(&Sample::cycle, 2, 1);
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
  constexpr double model_error = 1.5;
  return std::clamp(modelled / model_error, claimed, claimed + unproven);
}

}  // namespace warpgrade::judge
