#include "cpu_device/model/instruction_cost.hpp"

#include <algorithm>

namespace warpgrade::model {
namespace {

using cpu_device::CostClass;
using cpu_device::Form;
using cpu_device::Type;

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

bool has_type_like(const Form& form, auto is_wanted) { return std::ranges::any_of(form.types, is_wanted); }

bool is_floating(const Form& form) { return has_type_like(form, &Type::is_float); }

Expansion floating_expansion(const Form& form) {
  const bool wide = form.has_type(cpu_device::f64);
  const auto is_narrow = [](Type type) {
    return type == cpu_device::tf32 || (type.is_float() && type.bytes() == 2);
  };
  switch (form.properties().cost) {
    case CostClass::sign: return {};  // A modifier of the next instruction's operand.
    case CostClass::conversion:
      return has_type_like(form, is_narrow) ? Expansion{.integer = 1} : Expansion{.special = 1};
    case CostClass::division:
    case CostClass::special_function:
      if (wide) return {.integer = 4, .fp64 = 8, .special = 1};
      return {.fp32 = form.has("approx") ? 1.0 : 8.0, .special = 1};
    case CostClass::selection: return {.integer = wide ? 2.0 : 1.0};
    case CostClass::comparison: return wide ? Expansion{.fp64 = 1} : Expansion{.integer = 1};
    default: return wide ? Expansion{.fp64 = 1} : Expansion{.fp32 = 1};
  }
}

// ptxas spreads plain integer work over two units, by turning additions and shifts into multiply-adds.
Expansion simple_integer(double count) { return {.integer = count / 2, .other = count / 2}; }

Expansion integer_expansion(const LaunchProfile& launch, const InstructionProfile& instruction) {
  const Form& form = instruction.form;
  const double words = has_type_like(form, [](Type type) { return type.bits == 64; }) ? 2 : 1;
  if (form.has_type({Type::predicate, 32})) return {};  // Part of a comparison or of a guard.
  switch (form.properties().cost) {
    case CostClass::conversion: return simple_integer(form.has_type({Type::signed_int, 32}) ? 0.5 : 0);
    case CostClass::division:  // The divisor's reciprocal is usually computed once, outside the loop.
      return words == 2 ? Expansion{.integer = 40, .special = 3, .other = 27}
                        : Expansion{.integer = 8, .special = 1, .other = 7};
    case CostClass::bit_count: return {.special = words};
    case CostClass::multiplication: return {.integer = words == 2 ? 3.5 : 1};
    default: break;
  }
  // An addition joins the multiplication or shift that feeds it, as in most address arithmetic.
  const auto absorbs = [&](std::uint32_t input) {
    const InstructionProfile& producer = launch.instructions[input];
    return producer.warps == instruction.warps && producer.form.is(Opcode::mul, Opcode::shl);
  };
  if (form.is(Opcode::add) && std::ranges::any_of(instruction.inputs, absorbs)) return {};
  return simple_integer(words);
}

Expansion expansion(const LaunchProfile& launch, const InstructionProfile& instruction) {
  const Form& form = instruction.form;
  switch (form.properties().cost) {
    // Loads and stores without requests are of parameters, or have been joined to their neighbours.
    case CostClass::free: return {};
    // A short branch becomes a guard on the instructions that it skips.
    case CostClass::branch: return {.other = instruction.ends_stretch ? 1 : 0.25};
    case CostClass::control:
    case CostClass::fence: return {.other = 1};
    default: return is_floating(form) ? floating_expansion(form) : integer_expansion(launch, instruction);
  }
}

Cost tensor_cost(const Gpu& gpu, const Form& form) {
  // The tensor cores take a fixed number of operand bits per cycle, except in fp64.
  double rate = gpu.tensor_multiply_adds_per_cycle;
  if (has_type_like(form, [](Type type) { return type.bits == 8; })) rate *= 2;
  if (form.has_type(cpu_device::tf32)) rate /= 2;
  if (form.has_type(cpu_device::f64)) rate = gpu.fp64_per_cycle * 32;

  Cost cost;
  cost.demand.of(Unit::tensor) = static_cast<double>(form.m) * form.n * form.k / rate;
  cost.demand.of(Unit::issue) = std::max(1.0, form.m * form.n / 128.0) / gpu.schedulers;
  cost.latency = gpu.l1_latency;
  return cost;
}

}  // namespace

bool is_block_barrier(const InstructionProfile& instruction) {
  return instruction.form.is(Opcode::bar) && !instruction.form.has("arrive");
}

bool is_integer_division(const InstructionProfile& instruction) {
  return instruction.form.properties().cost == CostClass::division && !is_floating(instruction.form);
}

Arithmetic arithmetic_of(const Gpu& gpu, const InstructionProfile& instruction) {
  const Form& form = instruction.form;
  if (form.properties().cost == CostClass::tensor) {
    const double each = 2.0 * form.m * form.n * form.k;
    return {Unit::tensor, each * static_cast<double>(instruction.warps),
            each / tensor_cost(gpu, form).demand.of(Unit::tensor)};
  }
  if (!form.is(Opcode::add, Opcode::sub, Opcode::mul, Opcode::mad, Opcode::fma) ||
      (!is_floating(form) && form.type().bits == 64))
    return {};
  const double operations =
      (form.is(Opcode::mad, Opcode::fma) ? 2.0 : 1.0) * static_cast<double>(instruction.threads);
  constexpr double per_warp = 2 * 32;
  if (!is_floating(form)) return {Unit::integer, operations, per_warp * gpu.integer_per_cycle};
  if (form.has_type(cpu_device::f64)) return {Unit::fp64, operations, per_warp * gpu.fp64_per_cycle};
  return {Unit::fp32, operations, per_warp * gpu.fp32_per_cycle};
}

Cost instruction_cost(const Gpu& gpu, const LaunchProfile& launch, const InstructionProfile& instruction) {
  const CostClass kind = instruction.form.properties().cost;
  if (kind == CostClass::tensor) return tensor_cost(gpu, instruction.form);

  Cost cost;
  if (kind == CostClass::crossbar) {  // These pass through the crossbar of shared memory.
    cost.demand.of(Unit::issue) = 1 / gpu.schedulers;
    cost.demand.of(Unit::l1) = 1;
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
  if (kind == CostClass::branch) cost.latency = code.other * branch_latency;
  if (kind == CostClass::fence) cost.latency = gpu.l2_latency;
  return cost;
}

}  // namespace warpgrade::model
