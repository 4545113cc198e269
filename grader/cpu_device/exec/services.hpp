#pragma once

#include <string>

#include "common/finding.hpp"
#include "cpu_device/events/events.hpp"
#include "cpu_device/exec/warp.hpp"

// What an instruction can ask of the executor. Every access is checked and counted on the way.
namespace warpgrade::cpu_device {

// The active lanes' addresses: the instruction's first or second argument, plus its offset.
Request request_of(const Warp& warp, const Op& op, u32 argument = 0);
// For a faster handler, which makes no Request of its own.
void announce_request(Warp& warp, const Op& op, Space space, u32 argument = 0);
// A lane whose address is bad gets poison, or stores nothing.
void load(Warp& warp, const Op& op, const Request& request, LaneBytes& data);
void store(Warp& warp, const Op& op, const Request& request, const LaneBytes& data);

// Orders the memory accesses of these lanes, as __syncwarp does.
void synchronise_lanes(Warp& warp, const Op& op, Mask lanes);

void print(Warp& warp, std::string_view text);
// Ends the launch with a finding at this instruction. The message is completed with the thread.
[[noreturn]] void halt(Warp& warp, const Op& op, u32 lane, Fault fault, FindingKind kind,
                       std::string_view message, std::string_view cure);

}  // namespace warpgrade::cpu_device
