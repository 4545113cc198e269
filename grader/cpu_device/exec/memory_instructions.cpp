#include "cpu_device/exec/access.hpp"
#include "cpu_device/exec/handlers.hpp"
#include "cpu_device/isa/scalar.hpp"

namespace warpgrade::cpu_device {

void run_load(Warp& warp, const Op& op) {
  const Instruction& instruction = *op.info;
  const Type type{instruction.form.type().kind, static_cast<u8>(8 * instruction.form.type().bytes())};
  LaneBytes data;
  load(warp, op, request_of(warp, op), data);
  for (std::size_t i = 0; i < instruction.results.size(); ++i) {
    for (const u32 lane : Lanes(warp.active)) {
      u64 bits = 0;
      copy_access(&bits, &data[lane][i * type.bytes()], std::min(type.bytes(), 8U));
      warp.write(instruction.results[i], lane, extend(bits, type));
    }
  }
  if (instruction.form.has("volatile relaxed acquire")) warp.polled = true;
}

void run_store(Warp& warp, const Op& op) {
  const Instruction& instruction = *op.info;
  const u32 bytes = std::min(instruction.form.type().bytes(), 8U);
  LaneBytes data{};
  for (std::size_t i = 1; i < instruction.arguments.size(); ++i) {
    for (const u32 lane : Lanes(warp.active)) {
      const u64 bits = warp.read(instruction.arguments[i], lane);
      copy_access(&data[lane][(i - 1) * bytes], &bits, bytes);
    }
  }
  store(warp, op, request_of(warp, op), data);
}

void run_atomic(Warp& warp, const Op& op) {
  const Instruction& instruction = *op.info;
  const Value operand = instruction.arguments[1];
  const Value second_operand = instruction.arguments.back();
  const bool adds_integers = instruction.form.has("add") && !instruction.form.type().is_float();
  std::array<u64, warp_size> found;
  found.fill(~u64{0});
  update_memory(warp, op, request_of(warp, op), Touch::atomic, [&](const Access& access, u32 lane, u64 old) {
    found[lane] = old;
    if (adds_integers) return old + warp.read(operand, lane);
    return atomic_result(instruction.form, access.region.space, old, warp.read(operand, lane),
                         warp.read(second_operand, lane));
  });
  if (instruction.results.empty()) return;
  warp.polled |= instruction.is_result_used;
  for (const u32 lane : Lanes(warp.active)) warp.write(instruction.results[0], lane, found[lane]);
}

Handler memory_handler(const Form& form) {
  return form.is(Opcode::ld) ? run_load : form.is(Opcode::st) ? run_store : run_atomic;
}

}  // namespace warpgrade::cpu_device
