#pragma once

#include <string>

#include "common/finding.hpp"
#include "cpu_device/exec/launch.hpp"
#include "cpu_device/exec/warp.hpp"

// What an instruction can ask of the executor. Every access is checked and counted on the way.
namespace warpgrade::cpu_device {

using LaneBytes = std::array<std::array<std::byte, 16>, warp_size>;

// A warp's access of 1, 2, 4, 8 or 16 bytes per lane, each aligned to that size.
struct Request {
  Space space;
  Mask lanes;
  u32 bytes;
  Addresses addresses;
};

// The active lanes' addresses: the instruction's first or second argument, plus its offset.
Request request_of(const Warp& warp, const Op& op, u32 argument = 0);
// A lane whose address is bad gets poison, or stores nothing.
void load(Warp& warp, const Op& op, const Request& request, LaneBytes& data);
void store(Warp& warp, const Op& op, const Request& request, const LaneBytes& data);

// Orders the memory accesses of these lanes, as __syncwarp does.
void synchronise_lanes(Warp& warp, Mask lanes);

void print(Warp& warp, std::string_view text);
// Ends the launch with a finding at this instruction. The message is completed with the thread.
[[noreturn]] void halt(Warp& warp, const Op& op, u32 lane, Fault fault, FindingKind kind,
                       std::string_view message, std::string_view cure);

}  // namespace warpgrade::cpu_device
