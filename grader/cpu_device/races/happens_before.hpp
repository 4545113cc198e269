#pragma once

#include <bitset>
#include <map>
#include <queue>
#include <unordered_map>

#include "cpu_device/races/block_limits.hpp"
#include "cpu_device/races/packed_log.hpp"
#include "cpu_device/races/shadow_cell.hpp"

namespace warpgrade::cpu_device {

// Barriers and __syncwarp are limits in the block's clock. Everything else is a graph: a node
// is what one thread knew at a release, and an access happens before a thread's next one if a node that knew
// it can be reached from what that thread has acquired. Nodes never change, and their parents have lower
// numbers.
class HappensBefore {
 public:
  struct Location {
    u64 address;
    bool is_global;
  };

  void clear();

  void join_block(BlockClocks& clock);
  void join_lanes(BlockClocks& clock, u32 first_thread, Mask lanes, bool whole_warp);
  // A shuffle or vote orders no store. But what a lane has loaded and handed over can no longer be
  // overwritten, and what it has acquired holds for the lanes that it tells; NVIDIA's own libraries rely on
  // both.
  void exchange(BlockClocks& clock, u32 first_thread, Mask lanes);
  void fence(BlockClocks& clock, u32 thread, bool within_block);
  // The same for a whole warp whose next step is a barrier of the block. That pools what its lanes will
  // release anyway, so one node will do.
  void fence_before_barrier(BlockClocks& clock, u32 first_thread, bool within_block);
  // Adds all that the thread knows to `node`, and the other way round.
  void publish(BlockClocks& clock, u32 thread, u32& node);
  void learn(BlockClocks& clock, u32 thread, u32 node);

  void acquire(BlockClocks& clock, u32 thread, const Location& location);
  // A lock that comes from another block orders nothing until a fence: L1 may hold the data from before.
  void take_lock(BlockClocks& clock, u32 thread, u64 address);
  void acquire_locks(BlockClocks& clock, u32 thread);
  // Passes on what the thread knew at its last fence, and its atomic accesses up to now.
  void release(BlockClocks& clock, u32 thread, const Location& location);

  bool is_ordered(const BlockClocks& clock, u32 thread, const AccessRecord& access);

 private:
  enum class Reach : u16 { nothing, strong_accesses, all_accesses };
  struct Node {
    std::array<u32, 2> parents{};
    u32 block = 0;
    u32 own_limit = 0;
    u32 warp_limit = 0;
    u32 barrier_limit = 0;
    u32 lane_limits = 0;  // An index into lane_limits_, or zero.
    u16 thread = 0;
    Reach reach = Reach::nothing;
  };

  using Limits = std::array<u32, warp_size>;

  // Sparse, since a search sees few of a long launch's nodes.
  class NodeSet {
   public:
    // False if it was there already.
    bool insert(u32 node) {
      std::bitset<512>& group = groups_[node / 512];
      const bool is_new = !group[node % 512];
      group[node % 512] = true;
      return is_new;
    }

   private:
    std::unordered_map<u32, std::bitset<512>> groups_;
  };

  // The search from one node goes only as far as a question needs. It is continued for the next question,
  // and from the next node that includes this one.
  struct Search {
    u32 root = 0;
    u32 block = 0;
    std::priority_queue<u32> queue;  // Newest first, as recent accesses are the ones in doubt.
    NodeSet queued;
    std::vector<u32> own_limits;  // The running block's, which most questions are about.
    BlockLimits other_limits;
  };

  u32 join(u32 first, u32 second);
  u32 snapshot(BlockClocks& clock, u32 thread, Reach reach, std::array<u32, 2> parents);
  void join_threads(BlockClocks& clock, u32 first_thread, u32 count, Mask lanes);
  void retarget(Search& search, u32 root, u32 block);
  void absorb(Search& search, const Node& node);
  Search& search_from(u32 root, const BlockClocks& clock, u32 thread);
  static bool has_absorbed(const Search& search, const AccessRecord& access);

  PackedLog<Node> nodes_;  // Node 0 knows nothing.
  PackedLog<Limits> lane_limits_;
  // By block, for what only that block can acquire, or else by zero; and by address.
  std::map<std::pair<u32, u64>, u32> released_;

  std::vector<Search> searches_ = std::vector<Search>(warp_size);  // One for each warp of a block.
  u32 latest_search_ = 0;
};

}  // namespace warpgrade::cpu_device
