#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cpu_device/client/profile.hpp"
#include "cpu_device/isa/form.hpp"

namespace warpgrade::cpu_device {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using s32 = std::int32_t;
using s64 = std::int64_t;

inline constexpr u32 warp_size = 32;
using Mask = u32;  // One bit per lane.
inline constexpr Mask all_lanes = ~Mask{0};

// Portable code has no instruction for it, and most warps are whole.
inline u32 count_lanes(Mask lanes) { return lanes == all_lanes ? warp_size : std::popcount(lanes); }

// A 32-bit register across a warp. A 64-bit one is two rows, low words first. A true predicate is all ones.
struct alignas(64) Row : std::array<u32, warp_size> {};

using Addresses = std::array<u64, warp_size>;

// The set bits of a mask, for range-based loops.
class Lanes {
 public:
  explicit Lanes(Mask mask) : mask_(mask) {}
  Lanes begin() const { return *this; }
  static Lanes end() { return Lanes(0); }
  u32 operator*() const { return std::countr_zero(mask_); }
  void operator++() { mask_ &= mask_ - 1; }
  bool operator==(const Lanes&) const = default;

 private:
  Mask mask_;
};

// An operand. Constants and special registers get rows too, so every operand is read the same way.
struct Value {
  u32 id = 0;  // The virtual register.
  u16 row = 0;
  bool wide = false;
  bool may_be_unset = false;  // Some path reaches a read of it without a write.
};

struct Warp;
struct Op;
using Handler = void (*)(Warp&, const Op&);

struct ScalarResult {
  ScalarResult(u64 first, u64 second = 0)
      : first(first), second(second) {}  // NOLINT(google-explicit-constructor)
  u64 first;
  u64 second;
};
// One thread's instruction. Bits of an argument above its type's width are garbage.
using ScalarArguments = std::array<u64, 5>;
using ScalarFunction = ScalarResult (*)(const Form&, const ScalarArguments&);

enum class Flow : u8 { next, branch, table, barrier, call, return_, exit };
enum class Touch : u8 { none, read, write, atomic, async_write };

struct FrameSlot {
  u32 offset = 0;
  u32 bytes = 0;
};

struct CallSite {
  u32 caller = 0;
  std::optional<u32> callee;  // Empty when the address is in a register.
  bool prints = false;
  std::vector<FrameSlot> results;
  std::vector<FrameSlot> arguments;
};

struct TensorPlan;

// All that is known of an instruction. An address is the first argument.
struct Instruction {
  std::string_view opcode;
  Form form;
  std::vector<Value> results;
  std::vector<Value> arguments;
  std::optional<Value> guard;
  bool guard_negated = false;
  bool is_result_used = false;
  u32 location = 0;  // The submission's line, as an index into the kernel's locations.
  u32 site = 0;      // Equal for the copies that the compiler makes of one piece of source.

  bool in_library = false;  // Inlined from CUB, Thrust or cooperative groups.

  Flow flow = Flow::next;
  std::vector<u32> targets;
  bool collective = false;  // Waits for the lanes in its last argument, or all when `whole_warp`.
  bool whole_warp = false;

  Touch touch = Touch::none;
  Space space = Space::none;
  u32 bytes = 0;                // Per thread.
  std::array<s64, 2> offset{};  // From the first and second address.

  Handler run = nullptr;
  std::array<s32, 2> group_offsets{};  // The lowest and highest in the group of loads that it leads.
  ScalarFunction scalar = nullptr;
  std::shared_ptr<const TensorPlan> tensor;
  std::shared_ptr<const CallSite> call;
  std::string lacking;  // What is unsupported, if this instruction is ever reached.
};

// What the inner loop needs of an instruction.
struct Op {
  Handler run = nullptr;
  // Results, then arguments. For ld, st and atom: the address, then each 32-bit word of data.
  std::array<u32, 5> places{};  // In bytes from a warp's first row.
  s32 offset = 0;
  u32 bytes = 0;
  u32 index = 0;
  u32 group = 0;  // The slot of its group of loads.
  const Instruction* info = nullptr;
};

}  // namespace warpgrade::cpu_device
