#pragma once

#include "cpu_device/ir/opcode.hpp"
#include "cpu_device/lanes/instruction_set.hpp"

// A cell's owner word: a thread's number, and in the low two bits what was done to the cell. Words below
// `first_valid` are left over from before a barrier, and mean that nobody has used the cell.
namespace warpgrade::cpu_device::ownership {

inline constexpr u32 read_by_many = 1;  // Zero is a read by that one thread.
inline constexpr u32 written_by_one = 2;
inline constexpr u32 atomic_by_any = 3;
inline constexpr u32 use_bits = 2;
// Written by no thread, and never out of date.
inline constexpr u32 in_flight = ~u32{0} << use_bits | written_by_one;

// Gives the cell's word after thread `me` (shifted into place) has touched it; zero if that may be a race.
// It takes scalars or vectors.
template <class Word>
Word after(Touch touch, Word cell, Word me, u32 first_valid) {
  const Word zero{};
  const auto unused = cell < first_valid;
  const auto own_write = cell == (me | written_by_one);
  if (touch == Touch::read) {
    const Word shared = (cell & written_by_one) == 0 ? cell | read_by_many : zero;
    return unused ? me : ((cell == me) | own_write) ? cell : shared;
  }
  const auto exclusive = (cell == me) | own_write;
  if (touch == Touch::atomic) {
    const Word joined = (cell & atomic_by_any) == atomic_by_any ? cell : zero;
    return unused ? me | atomic_by_any : exclusive ? me | written_by_one : joined;
  }
  return (unused | exclusive) ? (touch == Touch::write ? me | written_by_one : zero + in_flight) : zero;
}

// The cells that one warp's access covers.
struct Claim {
  u32* cells;
  const Row& offsets;
  u32 offset_mask;  // Leaves the offset within `cells`.
  u32 shift;
  u32 bytes;
  Mask lanes;
  Touch touch;
  u32 first_thread;  // The number of lane 0.
  u32 first_valid;
  bool by_thread = true;  // Or all lanes share that number.
  bool in_runs = false;   // The whole warp has Pattern::consecutive.
};

struct Claims {
  // Updates the owner words. False if the access may be a race.
  bool (*claim)(const Claim& claim);
  // For a whole warp that writes runs of 4-byte cells. False unless all were unused, and then `claim`
  // must decide. No cell is in use from the offset `used_below` on, and it moves past the runs.
  bool (*claim_unused_runs)(u32* cells, const Row& offsets, u32 first_thread, u32 first_valid,
                            u32& used_below);
  // Gives the cells to their threads, whatever was in them.
  void (*grant)(const Claim& claim);
  // Whether one of these words is valid.
  bool (*any_used)(const u32* first, u32 count, u32 first_valid);
};

WARPGRADE_VECTOR_TABLE(Claims, claims)

}  // namespace warpgrade::cpu_device::ownership
