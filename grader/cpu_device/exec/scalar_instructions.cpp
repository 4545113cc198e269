#include "cpu_device/exec/block.hpp"
#include "cpu_device/exec/handlers.hpp"
#include "cpu_device/isa/numbers.hpp"
#include "cpu_device/isa/scalar.hpp"

namespace warpgrade::cpu_device {
namespace {

void run_pack(Warp& warp, const Op& op) {
  const Instruction& instruction = *op.info;
  const u32 bits = instruction.form.type().bits / instruction.arguments.size();
  for (const u32 lane : Lanes(warp.active)) {
    u64 packed = 0;
    for (std::size_t i = 0; i < instruction.arguments.size(); ++i) {
      packed |= (warp.read(instruction.arguments[i], lane) & low_bits(bits)) << i * bits;
    }
    warp.write(instruction.results[0], lane, packed);
  }
}

void run_unpack(Warp& warp, const Op& op) {
  const Instruction& instruction = *op.info;
  const u32 bits = instruction.form.type().bits / instruction.results.size();
  for (const u32 lane : Lanes(warp.active)) {
    const u64 packed = warp.read(instruction.arguments[0], lane);
    for (std::size_t i = 0; i < instruction.results.size(); ++i) {
      warp.write(instruction.results[i], lane, packed >> i * bits & low_bits(bits));
    }
  }
}

}  // namespace

void run_scalar(Warp& warp, const Op& op) {
  const Instruction& instruction = *op.info;
  ScalarArguments previous{};
  std::optional<ScalarResult> result;
  for (const u32 lane : Lanes(warp.active)) {
    ScalarArguments arguments{};
    for (std::size_t i = 0; i < instruction.arguments.size(); ++i)
      arguments[i] = warp.read(instruction.arguments[i], lane);
    // Lanes often agree, and these functions are not cheap.
    if (!result || arguments != previous) result = instruction.scalar(instruction.form, arguments);
    previous = arguments;
    warp.write(instruction.results[0], lane, result->first);
    if (instruction.results.size() > 1) warp.write(instruction.results[1], lane, result->second);
  }
}

bool bind_scalar_instruction(Instruction& instruction) {
  const Form& form = instruction.form;
  const std::size_t results = instruction.results.size();
  const std::size_t arguments = instruction.arguments.size();
  if (form.name == "mov" && results * arguments > 1) {
    require_form(std::min(results, arguments) == 1 && results * arguments <= 4);
    instruction.run = results == 1 ? run_pack : run_unpack;
    return true;
  }
  if (results < 1 || results > 2 || (form.type().kind == Type::none && form.name != "isspacep")) return false;
  for (const auto rules : {form.type().is_float() ? float_rules() : integer_rules(), conversion_rules(),
                           comparison_rules(), video_rules()}) {
    for (const ScalarRule& rule : rules) {
      if (rule.name != form.name || rule.arguments != arguments || !form.has_only(rule.allowed)) continue;
      instruction.scalar = rule.function;
      instruction.run = run_scalar;
      return true;
    }
  }
  return false;
}

}  // namespace warpgrade::cpu_device
