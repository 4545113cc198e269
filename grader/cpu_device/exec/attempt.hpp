#pragma once

#include <atomic>
#include <exception>
#include <map>
#include <mutex>
#include <thread>

#include "cpu_device/checks/global_watch.hpp"
#include "cpu_device/exec/sampling.hpp"
#include "cpu_device/exec/worker.hpp"
#include "cpu_device/memory/kernel_heap.hpp"

namespace warpgrade::cpu_device {

// The regions that need more than the cheapest watch, as earlier attempts at a launch have shown.
struct WatchPlan {
  std::map<Allocation*, Watch> global;
  std::vector<Watch> shared;
};

// One try at running a launch. It is given up and undone when a region needs a closer watch.
//
// Blocks are handed to the workers in chunks, in order. While no cell of memory is written by one thread and
// used by another, their timing can't show; otherwise the launch ends up on one worker.
class Attempt {
 public:
  Attempt(const Launch& launch, const LaunchEnvironment& environment, WatchPlan& plan);

  // Empty when the launch must be tried again.
  std::optional<LaunchResult> run();

  [[noreturn]] void restart_with(Allocation& allocation, Watch watch);
  [[noreturn]] void restart_with(u32 shared_variable, Watch watch);
  void record_fault(u64 ordinal, Fault fault);
  // Lets this block finish, and no later one.
  void end_after(u64 ordinal) { record_fault(ordinal, Fault::error_found); }
  bool is_pointless(u64 ordinal) const { return ordinal >= first_pointless_.load(std::memory_order_relaxed); }
  // Threads start only once a launch has proved long enough to be worth them.
  void call_for_help(const Worker& caller);

  const Launch& launch;
  const LaunchEnvironment& environment;
  const std::vector<Watch> shared_watch;
  const bool follows_global_order;
  const bool follows_order;
  BlockOrder order;
  KernelHeap heap;
  GlobalWatch global_watch;

 private:
  struct Chunk {
    u64 end = 0;
    u64 instructions = 0;
  };

  void run_wave(u64 end);
  void work(Worker& worker) noexcept;
  LaunchResult collect();

  WatchPlan& plan_;
  std::vector<std::unique_ptr<Worker>> workers_;
  std::vector<std::jthread> helpers_;
  std::atomic<u64> first_pointless_ = ~u64{0};

  std::mutex mutex_;
  bool restart_ = false;
  Fault fault_ = Fault::none;
  std::exception_ptr error_;
  std::vector<Chunk> chunks_;
  u64 next_block_ = 0;
  u64 wave_end_ = 0;
  u64 chunk_blocks_ = 1;
  u64 instructions_ = 0;
};

// `thread` is the one that was running, if it is known.
Finding budget_finding(const Attempt& attempt, const std::string& thread);

}  // namespace warpgrade::cpu_device
