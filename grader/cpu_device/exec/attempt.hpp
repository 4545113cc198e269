// Executes launches: blocks on host threads, warps and their paths, barriers, and a general handler for every
// instruction. These handlers define every result, and announce what they do to the observers.
// May use: checks, counters, events, ir, isa, jit, lanes, memory, races, common.
#pragma once

#include <atomic>
#include <exception>
#include <map>
#include <mutex>
#include <thread>

#include "cpu_device/exec/sampling.hpp"
#include "cpu_device/exec/worker.hpp"
#include "cpu_device/memory/kernel_heap.hpp"

namespace warpgrade::cpu_device {

// The same for any number of host threads.
struct LaunchResult {
  Fault fault = Fault::none;
  std::vector<Finding> findings;  // `where` is empty inside library code.
  std::string output;             // Of printf.
  u64 instructions = 0;
  LaunchCounters counters;
  u32 attempts = 0;  // That it took. This alone can depend on the timing of threads.
};

// One try at running a launch. It is given up and undone when an observer asks for that.
//
// Blocks are handed to the workers in chunks, in order. While no cell of memory is written by one thread and
// used by another, their timing can't show; otherwise the launch ends up on one worker.
class Attempt : public AttemptContext {
 public:
  Attempt(Program& program, const Launch& launch, const LaunchEnvironment& environment, u64 turns_from);

  // Empty when the launch must be tried again.
  std::optional<LaunchResult> run();

  u64 turns_from() const { return turns_from_; }
  // Threads start only once a launch has proved long enough to be worth them.
  void start_helpers(const Worker& caller);

  Program& program;
  BlockOrder order;
  KernelHeap heap;
  Observers::PerAttempt observers;
  const u64 lockstep_end;  // The blocks before it may run in lockstep.

 private:
  struct Chunk {
    u64 end = 0;
    u64 instructions = 0;
  };

  void run_wave(u64 end);
  void work(Worker& worker) noexcept;
  LaunchResult collect();

  std::vector<std::unique_ptr<Worker>> workers_;
  std::vector<std::jthread> helpers_;

  std::mutex mutex_;

  std::exception_ptr error_;
  std::vector<Chunk> chunks_;
  u64 next_block_ = 0;
  u64 wave_end_ = 0;
  u64 chunk_blocks_ = 1;
  u64 instructions_ = 0;
};

LaunchResult run_launch(Program& program, const Launch& launch, const LaunchEnvironment& environment);

// `thread` is the one that was running, if it is known.
Finding budget_finding(const Attempt& attempt, const std::string& thread);

}  // namespace warpgrade::cpu_device
