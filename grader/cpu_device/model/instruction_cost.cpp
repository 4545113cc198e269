#include "cpu_device/model/instruction_cost.hpp"

#include <algorithm>
#include <cstdio>
#include <initializer_list>
#include <string>

namespace warpgrade::model {
namespace {

using cpu_device::InstructionProfile;

constexpr double arithmetic_latency = 4.5;
constexpr double fp64_latency = 8;
constexpr double special_latency = 18;
constexpr double branch_latency = 10;

// Machine instructions, by the unit that runs them.
struct Expansion {
  double fp32 = 0;
  double integer = 0;
  double fp64 = 0;
  double special = 0;
  double other = 0;
};

bool among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

bool has_any_part(const InstructionProfile& instruction, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return has_part(instruction, part); });
}

bool is_floating(const InstructionProfile& instruction) {
  return has_any_part(instruction, {"f16", "f16x2", "bf16", "bf16x2", "tf32", "f32", "f64"});
}

Expansion floating_expansion(const InstructionProfile& instruction) {
  const std::string_view name = mnemonic(instruction);
  const bool wide = has_part(instruction, "f64");
  if (among(name, {"neg", "abs"})) return {};  // A modifier of the next instruction's operand.
  if (name == "cvt")
    return has_any_part(instruction, {"f16", "bf16", "tf32"}) ? Expansion{.integer = 1}
                                                              : Expansion{.special = 1};
  if (among(name, {"div", "rcp", "sqrt", "rsqrt", "ex2", "lg2", "sin", "cos", "tanh"})) {
    if (wide) return {.integer = 4, .fp64 = 8, .special = 1};
    return {.fp32 = has_part(instruction, "approx") ? 1.0 : 8.0, .special = 1};
  }
  if (name == "selp") return {.integer = wide ? 2.0 : 1.0};
  if (wide) return {.fp64 = 1};
  return among(name, {"setp", "min", "max"}) ? Expansion{.integer = 1} : Expansion{.fp32 = 1};
}

// ptxas spreads plain integer work over two units, by turning additions and shifts into multiply-adds.
Expansion simple_integer(double count) { return {.integer = count / 2, .other = count / 2}; }

Expansion integer_expansion(const cpu_device::LaunchProfile& launch, const InstructionProfile& instruction) {
  const std::string_view name = mnemonic(instruction);
  const double words = has_any_part(instruction, {"s64", "u64", "b64"}) ? 2 : 1;
  if (has_part(instruction, "pred")) return {};  // Part of a comparison or of a guard.
  if (name == "cvt") return simple_integer(has_part(instruction, "s32") ? 0.5 : 0);
  // The divisor's reciprocal is usually computed once, outside the loop.
  if (is_integer_division(instruction))
    return words == 2 ? Expansion{.integer = 40, .special = 3, .other = 27}
                      : Expansion{.integer = 8, .special = 1, .other = 7};
  if (among(name, {"popc", "clz", "bfind", "brev"})) return {.special = words};
  if (among(name, {"mul", "mad", "dp4a", "dp2a"})) return {.integer = words == 2 ? 3.5 : 1};

  // An addition joins the multiplication or shift that feeds it, as in most address arithmetic.
  const auto absorbs = [&](std::uint32_t input) {
    const InstructionProfile& producer = launch.instructions[input];
    return producer.warps == instruction.warps && among(mnemonic(producer), {"mul", "shl"});
  };
  if (name == "add" && std::ranges::any_of(instruction.inputs, absorbs)) return {};
  return simple_integer(words);
}

Expansion expansion(const cpu_device::LaunchProfile& launch, const InstructionProfile& instruction) {
  const std::string_view name = mnemonic(instruction);
  // Loads and stores without requests are of parameters, or have been joined to their neighbours.
  if (among(name, {"mov", "cvta", "ld", "st"})) return {};
  // A short branch becomes a guard on the instructions that it skips.
  if (name == "bra") return {.other = instruction.ends_stretch ? 1 : 0.25};
  if (among(name, {"bar", "barrier", "ret", "exit", "call", "cp", "membar", "fence"})) return {.other = 1};
  return is_floating(instruction) ? floating_expansion(instruction) : integer_expansion(launch, instruction);
}

Cost tensor_cost(const Gpu& gpu, const InstructionProfile& instruction) {
  int m = 16;
  int n = 8;
  int k = 16;
  for (auto dot = instruction.opcode.find(".m"); dot != std::string::npos;
       dot = instruction.opcode.find(".m", dot + 1))
    if (std::sscanf(instruction.opcode.c_str() + dot, ".m%3dn%3dk%3d", &m, &n, &k) == 3) break;

  // The tensor cores take a fixed number of operand bits per cycle, except in fp64.
  double rate = gpu.tensor_multiply_adds_per_cycle;
  if (has_any_part(instruction, {"s8", "u8"})) rate *= 2;
  if (has_part(instruction, "tf32")) rate /= 2;
  if (has_part(instruction, "f64")) rate = gpu.fp64_per_cycle * 32;

  Cost cost;
  cost.demand.of(Unit::tensor) = static_cast<double>(m) * n * k / rate;
  cost.demand.of(Unit::issue) = std::max(1.0, m * n / 128.0) / gpu.schedulers;
  cost.latency = gpu.l1_latency;
  return cost;
}

}  // namespace

std::string_view mnemonic(const InstructionProfile& instruction) {
  return std::string_view(instruction.opcode).substr(0, instruction.opcode.find('.'));
}

bool has_part(const InstructionProfile& instruction, std::string_view part) {
  const std::string_view opcode = instruction.opcode;
  for (auto at = opcode.find(part, 1); at != std::string_view::npos; at = opcode.find(part, at + 1)) {
    const std::size_t end = at + part.size();
    if (opcode[at - 1] == '.' && (end == opcode.size() || opcode[end] == '.' || opcode[end] == ':'))
      return true;
  }
  return false;
}

bool is_block_barrier(const InstructionProfile& instruction) {
  return among(mnemonic(instruction), {"bar", "barrier"}) && !has_any_part(instruction, {"warp", "arrive"});
}

bool is_integer_division(const InstructionProfile& instruction) {
  return among(mnemonic(instruction), {"div", "rem"}) && !is_floating(instruction);
}

Cost instruction_cost(const Gpu& gpu, const cpu_device::LaunchProfile& launch,
                      const InstructionProfile& instruction) {
  const std::string_view name = mnemonic(instruction);
  if (name == "mma" || name == "wmma") return tensor_cost(gpu, instruction);

  Cost cost;
  if (among(name, {"shfl", "redux", "match"})) {  // These pass through the crossbar of shared memory.
    cost.demand.of(Unit::issue) = 1 / gpu.schedulers;
    cost.demand.of(Unit::l1) = 1 + gpu.request_overhead_cycles;
    cost.latency = gpu.l1_latency;
    return cost;
  }

  const Expansion code = expansion(launch, instruction);
  const double count = code.fp32 + code.integer + code.fp64 + code.special + code.other;
  cost.demand.of(Unit::issue) = count / gpu.schedulers;
  cost.demand.of(Unit::fp32) = code.fp32 / gpu.fp32_per_cycle;
  cost.demand.of(Unit::integer) = code.integer / gpu.integer_per_cycle;
  cost.demand.of(Unit::fp64) = code.fp64 / gpu.fp64_per_cycle;
  cost.demand.of(Unit::special) = code.special / gpu.special_per_cycle;
  cost.latency = (code.fp32 + code.integer + code.other) * arithmetic_latency + code.fp64 * fp64_latency +
                 code.special * special_latency;
  if (name == "bra") cost.latency = code.other * branch_latency;
  if (name == "membar" || name == "fence") cost.latency = gpu.l2_latency;
  return cost;
}

}  // namespace warpgrade::model
