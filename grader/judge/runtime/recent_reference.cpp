#include "judge/runtime/recent_reference.hpp"

#include <fmt/format.h>

#include <chrono>
#include <nlohmann/json.hpp>

#include "common/sha256.hpp"

namespace warpgrade::judge {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Sample, reported, transfers, probe, call, cycle)

namespace {

// A GPU's clock drifts with its temperature, over minutes.
constexpr double freshness_seconds = 30;
// In a shorter call the host's load shows, which only taking turns cancels. So it does in transfers.
constexpr double shortest_shared_ms = 0.2;

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace

RecentReference::RecentReference(const GradingContext& context, const Task& task, const Timed& timed)
    : context_(context),
      key_("rounds-" + sha256(fmt::format("{} {} {} {}", task.key, timed.suffix(), context.key(),
                                          context.settings.gpu->uuid))),
      may_share_(context.settings.staff && !task.has_free_transfers() && !task.has_timed_part &&
                 !task.is_program) {}

Series RecentReference::recall() const {
  const auto text = may_share_ ? context_.results.recall(key_) : std::nullopt;
  const auto kept = nlohmann::json::parse(text.value_or(""), nullptr, false);
  if (!kept.is_object() || std::abs(seconds_now() - kept.at("at").get<double>()) > freshness_seconds)
    return {};
  return kept.at("rounds");
}

void RecentReference::remember(const Series& rounds) const {
  if (may_share_ && is_precise(rounds) && claimed_ms(rounds) >= shortest_shared_ms)
    context_.results.remember(key_, nlohmann::json{{"at", seconds_now()}, {"rounds", rounds}}.dump());
}

}  // namespace warpgrade::judge
