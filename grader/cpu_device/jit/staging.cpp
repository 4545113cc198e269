#include "cpu_device/jit/staging.hpp"

#include "cpu_device/jit/symbols.hpp"
// It needs the symbols.
#include "cpu_device/lanes/basic_arithmetic.hpp"

namespace warpgrade::cpu_device::jit {
namespace {

constexpr std::span<const simd::Entry> staged_entries = simd::basic_entries;

std::optional<u32> entry_number(const Instruction& instruction) {
  static const SignatureIndex index(staged_entries);
  return index.find(instruction);
}

simd::Wide wide_of(const Words& words) {
  return {simd::U::of(words.low), words.high != 0 ? simd::U::of(words.high) : simd::U{}};
}

}  // namespace

bool can_stage(const Instruction& instruction) {
  return !instruction.guard && !instruction.needs_unset_check() && entry_number(instruction);
}

Words stage(Graph& graph, const Instruction& instruction, std::span<const Words> arguments) {
  simd::staged_graph = &graph;
  return staged_entries[entry_number(instruction).value()].stage(arguments.data());
}

Words stage_difference(Graph& graph, const Words& a, const Words& b) {
  simd::staged_graph = &graph;
  return words_of(wide_of(a) - wide_of(b));
}

Words stage_multiply_add(Graph& graph, const Words& a, const Words& b, const Words& c) {
  simd::staged_graph = &graph;
  return words_of(simd::times_plus(wide_of(a), wide_of(b), wide_of(c)));
}

}  // namespace warpgrade::cpu_device::jit
