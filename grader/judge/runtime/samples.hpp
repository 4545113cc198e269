#pragma once

#include <optional>
#include <string>
#include <vector>

#include "judge/execution/call_result.hpp"

// What a series of timed calls means. Nothing here touches a GPU or a clock.
namespace warpgrade::judge {

using Series = std::vector<Sample>;

double median_of(const Series& series, double Sample::*part);
// The median of what the program claims, less allocation and transfers.
double claimed_ms(const Series& series);

// For how long these calls and their warm-up would have held the GPU with no stall. Other processes cause
// those, and they must not cost a program its samples.
double unavoidable_seconds(const Series& series);

// Whether a full series leaves room for another's error within the ratio's.
bool is_precise(const Series& series);

// Whether to stop sampling. `reference` is empty where its time is a recorded one.
bool is_enough(const Series& own, const Series& reference, double held_seconds);

// Why these times say more about the GPU than about the program; empty if they are sound.
std::string disturbance(const Series& own, const Series& reference, std::optional<double> recorded_ms);

// The time by the judge's clock, if that clock rules out what the program claims.
std::optional<double> overruling_ms(const Series& own, const Series& reference);

// How much more time the program puts down to transfers than the reference needs. It may be a pinned
// allocation, or work in disguise: no clock can tell.
double unproven_ms(const Series& own, const Series& reference);

// The time that counts, given what the model expects. It exceeds the claim only where the model expects far
// more, and by no more than is unproven.
double plausible_ms(double claimed, double unproven, double modelled);

}  // namespace warpgrade::judge
