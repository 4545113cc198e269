// What lies between the executor and its observers: the events, the launch and block that they happen in, and
// how an observer is listed and reports a finding.
// May use: client, hardware, ir, lanes, memory.
#pragma once

#include <span>

#include "cpu_device/events/block_context.hpp"
#include "cpu_device/hardware/request_shape.hpp"
#include "cpu_device/lanes/rows.hpp"

// All that the executor announces, each for many lanes at a time.
namespace warpgrade::cpu_device {

using LaneBytes = std::array<std::array<std::byte, 16>, warp_size>;

// What the observers need to be told of an instruction's accesses to one region. A fast path may leave out
// the rest, and only that.
enum Interest : u8 {
  in_nothing = 0,
  in_poison = 1,     // PoisonRead, unless is_defined_below() rules it out.
  in_span = 2,       // ReadSpan, or else Access.
  in_addresses = 4,  // Access.
  in_values = 8,     // AccessDone.
  in_requests = 16,  // Requested.
};

// For the state of a kernel.
struct LaunchBegins {
  const Launch& launch;
  const LaunchEnvironment& environment;
};

// For the state of an attempt.
struct ThreadsStart {};
struct AttemptUndone {};
struct AttemptKept {};

// All others are for a block's observers.
struct BlockBegins {
  bool alone;  // No other block is under way on its host thread.
};
struct BlockEnds {};

// Before the addresses are checked.
struct Requested : Execution {
  const Request& request;
};

// The lanes of a request that address one region, within its bounds. It comes before any byte moves.
struct Access : Execution {
  Region& region;
  Touch touch;
  u32 bytes;
  Pattern pattern = Pattern::scattered;  // Any other only for a whole warp whose offsets are sure to have it.
  Row offsets;
  bool is_one_run = false;  // Pattern::consecutive goes on from each vector to the next.
};

// The lanes take effect in their order, so each has its own view.
struct AccessDone {
  const Access& access;
  const LaneBytes& before;
  const LaneBytes& after;
  Mask lanes;  // Without those that drop what they have loaded.
};

// Reads of which only the bounds are told.
struct ReadSpan {
  Region& region;
  u32 begin;
  u32 end;
};

// A lane is about to get a value that looks like poison.
struct PoisonRead {
  const Access& access;
  u32 lane;
};

// The lanes compute with a register that may never have been written, and that looks like poison.
struct PoisonOperand : Execution {};

// A shuffle reads from a lane that takes no part in it, or that the reader's mask leaves out.
struct AbsentSource : Execution {
  u32 lane;
  u32 source;
};

// The lanes have waited for an asynchronous copy to this place.
struct CopyCompleted {
  const Access& destination;
};

// Lanes that wait at a barrier.
struct Waiter {
  u32 warp;
  u32 basic_block;
  Mask lanes;
};

// Of the many arrivals at one plain __syncthreads(), only the release is announced.
struct BarrierArrival : Execution {
  u32 number;
  bool counted;  // It names a number of threads.
  std::span<const Waiter> earlier;
};

struct BarrierRelease {
  u32 number;
  bool whole_block;  // It was for all threads.
  u32 waiting_threads;
  std::span<const Waiter> waiters;
};

struct MbarrierArrival : Execution {
  const std::byte* barrier;
  bool completes_phase;
};

// The lanes have found the phase that they test for complete.
struct MbarrierPassed : Execution {
  const std::byte* barrier;
};

// As by __syncwarp().
struct LanesSynchronised : Execution {
  bool all_live_lanes;
};

// The lanes begin an instruction for which each names the lanes that take part.
struct MasksGiven : Execution {
  const Row& masks;
};

// A shuffle, vote, match or reduction.
struct LanesExchange : Execution {};

struct Fence : Execution {};

// A warp-wide instruction goes ahead without lanes that can never reach it.
struct LanesMissing : Execution {};

}  // namespace warpgrade::cpu_device
