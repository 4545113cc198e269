#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "cpu_device/races/footprint.hpp"

namespace warpgrade::cpu_device {

// What a finished operation leaves with those that could have run at the same time.
struct FinishedOperation {
  u64 ticket;
  std::string name;
  std::vector<u64> stack;
  Footprint footprint;
};

// A launch, copy or other step in a stream.
struct Operation {
  std::function<void()> run;
  std::string name;              // Such as "launch of scale". Empty for one that takes a GPU no time.
  std::vector<u64> stack;        // Of the call that issued it.
  std::vector<u64> pointers;     // The device addresses that it was given.
  bool writes_for_host = false;  // It may write pinned or managed memory.
  bool is_host_function = false;
  unsigned queries = 0;            // How often the program has asked whether it is done.
  u64 staged_bytes = 0;            // Host data that it holds until it runs.
  std::vector<u64> prerequisites;  // Tickets of operations that must run first, ascending.
  std::vector<std::shared_ptr<FinishedOperation>> finished_concurrent;
};

// Runs each operation as late as CUDA allows, and the newest first where streams leave the order open.
// A missing synchronisation then spoils the result every time, instead of once in a while.
class WorkQueue {
 public:
  static constexpr u64 default_stream = 0;
  static constexpr u64 legacy_stream = 1;  // Another name for the default one.
  static constexpr u64 per_thread_stream = 2;

  struct Stream {
    bool blocking = true;  // Ordered with the default stream.
    u64 newest = 0;        // A ticket; zero for none.
  };

  void create_stream(u64 handle, bool blocking) { streams_[handle] = {blocking}; }
  void destroy_stream(u64 handle);
  // Null for a handle that is no stream.
  Stream* stream(u64 handle);
  std::size_t stream_count() const { return streams_.size(); }
  bool has_non_blocking_stream() const;

  // The tickets that the stream's next operation would wait for.
  std::vector<u64> backlog(const Stream& stream) const;
  // Both return a ticket. The second orders the operation by its prerequisites alone.
  u64 enqueue(Stream& stream, Operation operation);
  u64 enqueue(Operation operation);
  // Whether these are done. Work takes a few queries, so that one query is no wait, yet a loop of them ends.
  bool query(const std::vector<u64>& tickets);
  void complete(u64 ticket);
  void complete_all();
  void discard_all();

  const std::map<u64, Operation>& pending() const { return pending_; }

  // While an operation runs: itself, and the waiting ones that share an allocation with it in no set order.
  const Operation& running() const { return running_; }
  u64 running_ticket() const { return running_ticket_; }
  std::vector<Operation*> waiting_concurrent();

 private:
  u64 add(Operation operation);

  std::map<u64, Stream> streams_{{default_stream, {}}, {per_thread_stream, {}}};
  std::map<u64, Operation> pending_;
  std::vector<u64> orphans_;  // The last tickets of destroyed blocking streams.
  bool uses_several_streams_ = false;
  u64 tickets_ = 0;
  u64 staged_bytes_ = 0;
  u64 running_ticket_ = 0;
  Operation running_;
};

}  // namespace warpgrade::cpu_device
