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
    if (!result || arguments != previous) result = op.scalar(instruction.form, arguments);
    previous = arguments;
    warp.write(instruction.results[0], lane, result->first);
    if (instruction.results.size() > 1) warp.write(instruction.results[1], lane, result->second);
  }
}

Handler scalar_handler(const Form& form) {
  return form.is(Opcode::pack) ? run_pack : form.is(Opcode::unpack) ? run_unpack : run_scalar;
}

}  // namespace warpgrade::cpu_device
