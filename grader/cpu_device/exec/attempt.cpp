#include "cpu_device/exec/attempt.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <set>

namespace warpgrade::cpu_device {
namespace {

// A shorter launch is over before a thread has paid for its start.
constexpr u64 instructions_worth_threads = 1 << 15;
// Enough chunks to keep many threads evenly busy, and large enough that they rarely meet at the lock.
constexpr u64 chunks_per_wave = 512;
constexpr u64 most_blocks_per_chunk = 64;

// It is the race checker that makes sure that nothing else touches the sums.
bool may_defer_sums(const Program& program, const Launch& launch, const LaunchEnvironment& environment) {
  const Kernel& kernel = program.kernel;
  return kernel.order_matters && kernel.only_accumulates && !kernel.has_fence && !program.needs_order &&
         launch.blocks() > 1 && environment.options.checks && environment.footprint == nullptr;
}

// The items of the blocks before `end`, in the order of their blocks.
template <class Item>
std::vector<Item*> in_block_order(const std::vector<std::unique_ptr<Worker>>& workers, auto list_of,
                                  u64 end) {
  std::multimap<u64, Item*> sorted;
  for (const auto& worker : workers) {
    for (FromBlock<Item>& entry : list_of(*worker)) {
      if (entry.ordinal < end) sorted.emplace(entry.ordinal, &entry.item);
    }
  }
  std::vector<Item*> items;
  items.reserve(sorted.size());
  for (const auto& [ordinal, item] : sorted) items.push_back(item);
  return items;
}

}  // namespace

Finding budget_finding(const Attempt& attempt, const std::string& thread) {
  return {.kind = FindingKind::timeout,
          .message = fmt::format("kernel {} did not finish within the limit of {} warp instructions{}",
                                 attempt.launch.kernel->readable_name,
                                 attempt.environment.options.instruction_budget,
                                 thread.empty() ? "" : "; " + thread + " was still here"),
          .cure =
              "Look for a loop whose condition never changes, a wait that nobody ends, or far more work than "
              "the task needs."};
}

Attempt::Attempt(Program& program, const Launch& launch, const LaunchEnvironment& environment, u64 turns_from)
    : AttemptContext(launch, environment, may_defer_sums(program, launch, environment)),
      program(program),
      order(launch, environment),
      heap(environment.memory, environment.limits.heap_bytes),
      observers(program.observers, static_cast<AttemptContext&>(*this)),
      lockstep_end(program.allows_lockstep && observers.schedule() == Schedule::any && launch.warps() > 1 &&
                           launch.threads() % warp_size == 0
                       ? turns_from
                       : 0) {
  turns_from_ = turns_from;
  workers_.push_back(std::make_unique<Worker>(*this, true));
}

std::optional<LaunchResult> Attempt::run() {
  for (u64 end = 0; (end = order.end_of_wave(next_block_, instructions_)) > next_block_;) {
    run_wave(end);
    if (next_block_ < end || is_cancelled(end) || instructions_ > environment.instruction_budget) break;
  }
  if (error_) std::rethrow_exception(error_);
  program.needs_order |= needs_order_;
  if (restarts_) {
    observers.announce(AttemptUndone{});
    return std::nullopt;
  }
  for (const auto& worker : workers_) worker->sums.apply();
  observers.announce(AttemptKept{});
  heap.commit();
  return collect();
}

void Attempt::run_wave(u64 end) {
  const u64 blocks = end - next_block_;
  const bool alone =
      (launch.kernel->order_matters && !defers_sums) || observers.schedule() == Schedule::blocks_in_turn;
  // Not a function of the thread count, since a chunk's blocks share a budget.
  chunk_blocks_ = alone ? blocks : std::clamp<u64>(blocks / chunks_per_wave, 1, most_blocks_per_chunk);
  wave_end_ = end;
  work(*workers_[0]);
  helpers_.clear();
}

void Attempt::work(Worker& worker) noexcept {
  std::unique_lock lock(mutex_);
  try {
    while (next_block_ < wave_end_ && !is_cancelled(next_block_) &&
           instructions_ <= environment.instruction_budget) {
      const u64 begin = next_block_;
      const u64 end = next_block_ = std::min(wave_end_, begin + chunk_blocks_);
      const std::size_t chunk = chunks_.size();
      chunks_.push_back({end});
      const bool long_enough = instructions_ > instructions_worth_threads;
      lock.unlock();
      if (long_enough) start_helpers(worker);
      const u64 instructions = worker.run_chunk(begin, end);
      lock.lock();
      instructions_ += chunks_[chunk].instructions = instructions;
    }
  } catch (...) {
    if (!lock) lock.lock();
    error_ = std::current_exception();
    stop();
  }
}

void Attempt::start_helpers(const Worker& caller) {
  if (!caller.leads || !helpers_.empty() || environment.host_threads <= 1) return;
  const std::scoped_lock lock(mutex_);
  const u64 wanted = std::min<u64>(environment.host_threads - 1,
                                   (wave_end_ - next_block_ + chunk_blocks_ - 1) / chunk_blocks_);
  if (wanted > 0) observers.announce(ThreadsStart{});
  while (helpers_.size() < wanted) {
    if (workers_.size() == helpers_.size() + 1) workers_.push_back(std::make_unique<Worker>(*this, false));
    helpers_.emplace_back([this, worker = workers_[helpers_.size() + 1].get()] { work(*worker); });
  }
}

// Keeps what one thread would have seen, running the blocks in order up to the first fault.
LaunchResult Attempt::collect() {
  LaunchResult result{.fault = fault_};
  u64 end = first_cancelled_;
  bool over_budget = false;
  for (const Chunk& chunk : chunks_) {
    result.instructions += chunk.instructions;
    if (chunk.end >= end) break;
    if (result.instructions <= environment.instruction_budget) continue;
    over_budget = true;
    end = chunk.end;
    break;
  }
  std::set<std::tuple<FindingKind, Severity, SourceLocation>> seen;
  for (Finding* finding : in_block_order<Finding>(
           workers_, [](Worker & it) -> auto& { return it.log.findings; }, end)) {
    if (seen.emplace(finding->kind, finding->severity, finding->where).second)
      result.findings.push_back(std::move(*finding));
  }
  if (over_budget) {
    result.fault = Fault::timeout;
    result.findings.push_back(budget_finding(*this, {}));
  }
  for (const std::string* text : in_block_order<std::string>(workers_, std::mem_fn(&Worker::output), end)) {
    result.output.append(*text, 0, most_output_bytes - result.output.size());
  }
  for (const auto& worker : workers_) {
    worker->observers.announce(CountsWanted{worker->counters});
    result.counters += worker->counters;
  }
  result.counters.cut_short = result.fault == Fault::timeout;
  return result;
}

LaunchResult run_launch(Program& program, const Launch& launch, const LaunchEnvironment& environment) {
  program.observers.announce(LaunchBegins{launch, environment});
  u64 turns_from = ~u64{0};
  for (u32 attempts = 1;; ++attempts) {
    Attempt attempt(program, launch, environment, turns_from);
    std::optional<LaunchResult> result = attempt.run();
    turns_from = attempt.turns_from();
    if (!result) continue;
    result->attempts = attempts;
    return std::move(*result);
  }
}

}  // namespace warpgrade::cpu_device
