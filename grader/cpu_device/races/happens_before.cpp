#include "cpu_device/races/happens_before.hpp"

#include <algorithm>

namespace warpgrade::cpu_device {
namespace {

// Where a block's limits lie: one for each thread, for its strong accesses, for each warp, and for all.
constexpr u32 thread_limits = 0;
constexpr u32 strong_limits = 1024;
constexpr u32 warp_limits = 2048;
constexpr u32 block_limit = warp_limits + 32;
// How far back a thread's new node is followed to see whether it includes the old one.
constexpr u32 most_ancestor_steps = 64;

}  // namespace

void HappensBefore::clear() {
  if (nodes_.size() > 1) *this = HappensBefore();
}

u32 HappensBefore::join(u32 first, u32 second) {
  if (first == 0 || second == 0 || first == second) return std::max(first, second);
  if (std::ranges::count(nodes_[first].parents, second) > 0) return first;
  // The lanes of a warp usually learn the same, and should share the node, and so the search.
  const std::array parents{second, first};
  const Node last = nodes_[nodes_.size() - 1];
  if (last.parents == parents && last.reach == Reach::nothing) return nodes_.size() - 1;
  return nodes_.add({.parents = parents});
}

u32 HappensBefore::snapshot(BlockClocks& clock, u32 thread, Reach reach, std::array<u32, 2> parents) {
  Node node{.parents = parents,
            .block = clock.block,
            .own_limit = ++clock.now,
            .warp_limit = clock.warp_limits[thread / warp_size],
            .barrier_limit = clock.barrier_limit,
            .thread = static_cast<u16>(thread),
            .reach = reach};
  if (!clock.lane_limits.empty() && reach != Reach::strong_accesses)
    node.lane_limits = lane_limits_.add(clock.lane_limits[thread]);
  return nodes_.add(node);
}

void HappensBefore::join_threads(BlockClocks& clock, u32 first_thread, u32 count, Mask lanes) {
  // Most kernels have fences of one scope, and then one joint node serves both lists.
  const bool one_scope = std::equal(&clock.fenced[first_thread], &clock.fenced[first_thread] + count,
                                    &clock.fenced_widely[first_thread]);
  for (std::vector<u32>* nodes : {&clock.acquired, &clock.fenced, &clock.fenced_widely}) {
    if (one_scope && nodes == &clock.fenced_widely) {
      std::copy_n(&clock.fenced[first_thread], count, &clock.fenced_widely[first_thread]);
      break;
    }
    u32 joint = 0;
    u32 previous = 0;
    for (u32 i = 0; i < count; ++i) {
      const u32 node = (*nodes)[first_thread + i];
      if ((lanes >> i % warp_size & 1) != 0 && std::exchange(previous, node) != node)
        joint = join(joint, node);
    }
    for (u32 i = 0; i < count; ++i) {
      if ((lanes >> i % warp_size & 1) != 0) (*nodes)[first_thread + i] = joint;
    }
  }
}

void HappensBefore::join_block(BlockClocks& clock) {
  clock.barrier_limit = ++clock.now;
  if (std::exchange(clock.has_new_nodes, false)) join_threads(clock, 0, clock.acquired.size(), all_lanes);
}

void HappensBefore::join_lanes(BlockClocks& clock, u32 first_thread, Mask lanes, bool whole_warp) {
  ++clock.now;
  if (clock.has_new_nodes) join_threads(clock, first_thread, warp_size, lanes);
  if (whole_warp) {
    clock.warp_limits[first_thread / warp_size] = clock.now;
    return;
  }
  clock.lane_limits.resize(clock.acquired.size());
  Row joint{};
  for (const u32 lane : Lanes(lanes)) {
    for (u32 other = 0; other < warp_size; ++other)
      joint[other] = std::max(joint[other], clock.lane_limits[first_thread + lane][other]);
    joint[lane] = clock.now;
  }
  for (const u32 lane : Lanes(lanes)) clock.lane_limits[first_thread + lane] = joint;
}

void HappensBefore::exchange(BlockClocks& clock, u32 first_thread, Mask lanes) {
  clock.warp_read_limits[first_thread / warp_size] = ++clock.now;
  if (clock.has_new_nodes) join_threads(clock, first_thread, warp_size, lanes);
}

void HappensBefore::fence(BlockClocks& clock, u32 thread, bool within_block) {
  clock.has_new_nodes = true;
  clock.fenced[thread] =
      snapshot(clock, thread, Reach::all_accesses, {clock.acquired[thread], clock.fenced[thread]});
  if (!within_block) clock.fenced_widely[thread] = clock.fenced[thread];
}

void HappensBefore::fence_before_barrier(BlockClocks& clock, u32 first_thread, bool within_block) {
  join_lanes(clock, first_thread, all_lanes, true);
  fence(clock, first_thread, within_block);
  std::fill_n(&clock.fenced[first_thread], warp_size, clock.fenced[first_thread]);
  std::fill_n(&clock.fenced_widely[first_thread], warp_size, clock.fenced_widely[first_thread]);
}

void HappensBefore::publish(BlockClocks& clock, u32 thread, u32& node) {
  node = snapshot(clock, thread, Reach::all_accesses, {node, clock.acquired[thread]});
}

void HappensBefore::learn(BlockClocks& clock, u32 thread, u32 node) {
  clock.has_new_nodes = true;
  clock.acquired[thread] = join(clock.acquired[thread], node);
}

void HappensBefore::acquire(BlockClocks& clock, u32 thread, const Location& location) {
  for (const u32 scope : {0U, clock.block}) {
    if (const auto found = released_.find({scope, location.address}); found != released_.end())
      learn(clock, thread, found->second);
  }
}

void HappensBefore::take_lock(BlockClocks& clock, u32 thread, u64 address) {
  clock.locks.emplace(thread, address);
  const auto latest = released_.find({0, address});
  if (latest == released_.end() || nodes_[latest->second].block == clock.block)
    acquire(clock, thread, {address, true});
}

void HappensBefore::acquire_locks(BlockClocks& clock, u32 thread) {
  auto [first, last] = clock.locks.equal_range(thread);
  // One thread may have taken the lock for its whole block.
  if (first == last) std::tie(first, last) = std::pair(clock.locks.begin(), clock.locks.end());
  for (; first != last; ++first) acquire(clock, thread, {first->second, true});
}

void HappensBefore::release(BlockClocks& clock, u32 thread, const Location& location) {
  const auto pass_on = [&](u32 scope, u32 known) {
    u32& latest = released_[{scope, location.address}];
    latest = snapshot(clock, thread, Reach::strong_accesses, {known, latest});
  };
  if (location.is_global) pass_on(0, clock.fenced_widely[thread]);
  if (!location.is_global || clock.fenced[thread] != clock.fenced_widely[thread])
    pass_on(clock.block, clock.fenced[thread]);
}

void HappensBefore::retarget(Search& search, u32 root, u32 block) {
  u32 ancestor = root;
  for (u32 step = 0; step < most_ancestor_steps && ancestor > search.root; ++step)
    ancestor = nodes_[ancestor].parents[1];
  if (ancestor != search.root || block != search.block) {
    search = {.block = block, .own_limits = std::vector<u32>(block_limit + 1)};
  }
  search.root = root;
  search.queue.push(root);
}

void HappensBefore::absorb(Search& search, const Node& node) {
  const auto raise = [&](u32 place, u32 limit) {
    if (limit == 0) return;
    if (node.block != search.block) return search.other_limits.raise(node.block, place, limit);
    search.own_limits[place] = std::max(search.own_limits[place], limit);
  };
  if (node.reach == Reach::nothing) return;
  if (node.reach == Reach::strong_accesses) return raise(strong_limits + node.thread, node.own_limit);
  raise(thread_limits + node.thread, node.own_limit);
  raise(warp_limits + node.thread / warp_size, node.warp_limit);
  raise(block_limit, node.barrier_limit);
  if (node.lane_limits == 0) return;
  const Limits limits = lane_limits_[node.lane_limits];
  for (u32 lane = 0; lane < warp_size; ++lane)
    raise(thread_limits + node.thread / warp_size * warp_size + lane, limits[lane]);
}

bool HappensBefore::has_absorbed(const Search& search, const AccessRecord& access) {
  const auto covers = [&](u32 place) {
    return access.time < (access.block == search.block ? search.own_limits[place]
                                                       : search.other_limits.at(access.block, place));
  };
  return covers(thread_limits + access.thread) || covers(block_limit) ||
         covers(warp_limits + access.thread / warp_size) ||
         (access.strength >= Strength::volatile_ && covers(strong_limits + access.thread));
}

// After a barrier all warps know the same, and share one search.
HappensBefore::Search& HappensBefore::search_from(u32 root, const BlockClocks& clock, u32 thread) {
  const auto fits = [&](const Search& search) { return search.root == root && search.block == clock.block; };
  if (!fits(searches_[latest_search_])) latest_search_ = thread / warp_size;
  Search& search = searches_[latest_search_];
  if (!fits(search)) retarget(search, root, clock.block);
  return search;
}

bool HappensBefore::is_ordered(const BlockClocks& clock, u32 thread, const AccessRecord& access) {
  if (access.block == clock.block) {
    if (access.thread == thread || access.time < clock.barrier_limit) return true;
    if (access.thread / warp_size == thread / warp_size) {
      if (access.time < clock.warp_limits[thread / warp_size]) return true;
      if (access.touch == Touch::read && access.time < clock.warp_read_limits[thread / warp_size])
        return true;
      if (!clock.lane_limits.empty() && access.time < clock.lane_limits[thread][access.thread % warp_size])
        return true;
    }
  }
  const u32 root = clock.acquired[thread];
  if (root == 0) return false;
  Search& search = search_from(root, clock, thread);
  for (bool known = has_absorbed(search, access); !known;) {
    if (search.queue.empty()) return false;
    const Node node = nodes_[search.queue.top()];
    search.queue.pop();
    absorb(search, node);
    for (const u32 parent : node.parents) {
      if (parent != 0 && search.queued.insert(parent)) search.queue.push(parent);
    }
    known = node.block == access.block && has_absorbed(search, access);
  }
  return true;
}

}  // namespace warpgrade::cpu_device
