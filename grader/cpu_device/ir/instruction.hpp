#pragma once

#include <array>

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "cpu_device/ir/form.hpp"

namespace warpgrade::cpu_device {

// An operand. Constants and special registers get rows too, so every operand is read the same way.
struct Value {
  u32 id = 0;  // The virtual register.
  u16 row = 0;
  bool wide = false;
  bool may_be_unset = false;  // Some path reaches a read of it without a write.
  u8 unset_slot =
      0;  // If a sum may then use it, where a warp notes the lanes that have written it. Zero for none.
};

inline constexpr u32 unset_slots = 32;

// Fast paths add an address's offset to its low word alone. One below this can't reach another region.
inline constexpr s64 small_offset_limit = 1 << 27;

struct FrameSlot {
  u32 offset = 0;
  u32 bytes = 0;
};

struct CallSite {
  u32 caller = 0;
  std::optional<u32> callee;  // Empty when the address is in a register.
  std::vector<FrameSlot> results;
  std::vector<FrameSlot> arguments;
};

// A thread uses a loaded value only if all the gates of one way are open.
struct UseCondition {
  struct Gate {
    Value predicate;
    bool wanted;
  };
  std::vector<u32> steps;  // The instructions that compute the predicates, in an order that works.
  std::vector<std::vector<Gate>> ways;
};

struct TensorPlan;

// All that is known of an instruction. An address is the first argument.
struct Instruction {
  std::string_view text;  // Of the opcode, to be shown. Decisions are made on `form`.
  Form form;
  std::vector<Value> results;
  std::vector<Value> arguments;
  std::optional<Value> guard;
  bool guard_negated = false;
  bool is_result_used = false;
  bool precedes_barrier = false;  // Only arithmetic lies between it and a __syncthreads().
  bool is_speculative = false;    // A load of a local variable that only goes into a selection.
  bool spares_atomic = false;     // A plain load that only decides whether an atomic is made.
  bool updates_volatile = false;  // One half of `*p = f(*p)` on a volatile, which is no way to synchronise.
  bool takes_lock = false;        // A relaxed atomic that spins on a lock.
  u32 index = 0;                  // Among the kernel's instructions.
  u32 location = 0;               // The submission's line, as an index into the kernel's locations.
  u32 site = 0;                   // Equal for the copies that the compiler makes of one piece of source.

  bool in_library = false;  // Inlined from CUB, Thrust or cooperative groups.

  std::vector<u32> targets;

  Space space = Space::none;
  u32 bytes = 0;                // Per thread.
  std::array<s64, 2> offset{};  // From the first and second address.

  std::shared_ptr<const TensorPlan> tensor;
  std::shared_ptr<const CallSite> call;
  std::shared_ptr<const UseCondition> use_condition;  // Of a load whose value some threads may drop.
  std::string lacking;  // What is unsupported, if this instruction is ever reached.

  Touch touch() const { return form.properties().touch; }
  Flow flow() const { return form.properties().flow; }
  bool needs_whole_warp() const { return form.properties().family == Family::tensor; }
  // It waits for the whole warp, or for the lanes in its last argument.
  bool is_collective() const {
    return needs_whole_warp() || (form.properties().family == Family::warp && !arguments.empty());
  }
  // In PTX's terms, a strong access: one that may synchronise.
  bool is_strong() const { return touch() == Touch::atomic || form.has("volatile relaxed acquire release"); }
  // A variable that was never given a value is a register that is read before it is written. Copying it is
  // harmless, and the compiler does so itself; computing with it is not.
  bool may_sum_unset_variable() const {
    return !guard && form.properties().sums && std::ranges::any_of(arguments, &Value::may_be_unset);
  }
  bool needs_unset_check() const {
    return may_sum_unset_variable() || std::ranges::any_of(results, &Value::unset_slot);
  }
  bool may_reach(Space wanted) const {
    return touch() != Touch::none && (space == wanted || space == Space::generic);
  }
};

}  // namespace warpgrade::cpu_device
