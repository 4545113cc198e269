// Compiles hot traces of arithmetic and loads to x86-64 with AVX2 or AVX-512. It only adds speed: on other
// processors nothing is compiled, and the handlers run.
// May use: ir, lanes.
#pragma once

#include <atomic>

#include <mutex>

#include "cpu_device/jit/trace.hpp"
#include "cpu_device/lanes/rows.hpp"

namespace warpgrade::cpu_device::jit {

// For each stream, its Pattern in two bits and RowSummary::varying_parts in the next two.
using Patterns = u64;
inline constexpr u32 pattern_bits = 4;
inline Patterns pattern_of(const RowSummary& row) {
  return static_cast<Patterns>(row.pattern) | Patterns{row.varying_parts} << 2;
}

// The machine code of one trace, which is made once the trace has proved hot. Safe from several threads.
class CompiledTrace {
 public:
  // What does not depend on the addresses.
  struct Common {
    Code::OnWarps probe = nullptr;  // Fills the rows of the streams and progressions.
    // The trace itself, if it has no streams. For a loop, this moves the inductions on by as many
    // iterations as the spare row says.
    Code::OnWarps finish = nullptr;
  };

  CompiledTrace(const Kernel& kernel, Trace planned, InstructionSet set, u32 hot_after)
      : trace(std::move(planned)), kernel_(kernel), set_(set), until_hot_(hot_after) {}

  // False while the trace is cold, and where there can be no code. Each call counts as a visit.
  [[gnu::always_inline]] bool warm_up() { return is_ready() || visit(); }

  [[gnu::always_inline]] bool is_ready() const { return ready_.load(std::memory_order_acquire); }
  // Once it is ready.
  const Common& code() const { return common_; }

  // The trace, or one iteration of a loop without its inductions. A dry run only loads, and keeps the largest
  // word in the spare row. Null when there have been too many variants.
  Code::Function body(Patterns patterns, bool dry_run) {
    const Key key{patterns, dry_run};
    for (u32 i = 0, count = variant_count_.load(std::memory_order_acquire); i < count; ++i) {
      if (variants_[i].key == key) return variants_[i].function;
    }
    return add_variant(key);
  }

  u32 variants() const { return variant_count_; }

  const Trace trace;

 private:
  // A trace whose addresses keep changing their pattern is left to the handlers.
  static constexpr std::size_t most_variants = 12;

  struct Key {
    Patterns patterns = 0;
    bool dry_run = false;
    bool operator==(const Key&) const = default;
  };
  struct Variant {
    Key key;
    Code::Function function = nullptr;
  };

  bool visit();
  Code::Function add_variant(Key key);

  std::atomic<bool> ready_ = false;
  Common common_;
  std::atomic<u32> variant_count_ = 0;
  std::array<Variant, most_variants> variants_;
  const Kernel& kernel_;
  InstructionSet set_;
  std::atomic<u32> until_hot_;
  std::once_flag compiled_;
  std::mutex mutex_;
  std::vector<Code> code_;
};

}  // namespace warpgrade::cpu_device::jit
