#include "cpu_device/exec/access.hpp"
#include "cpu_device/exec/handlers.hpp"
#include "cpu_device/isa/scalar.hpp"

namespace warpgrade::cpu_device {
namespace {

constexpr Modifiers memory_modifiers =
    "global shared local const param weak volatile relaxed acquire release acq_rel cta gpu sys "
    "L2::cache_hint";

// The vector handlers count no traffic, and send a warp here when it is wanted. It is counted, and sent back.
bool count_for_vector_handler(Warp& warp, const Op& op, Handler general) {
  Block& block = *warp.block;
  if (!block.counts_traffic || op.info->run == general) return false;
  observe_traffic(warp, op, request_of(warp, op));
  block.counts_traffic = false;
  op.info->run(warp, op);
  block.counts_traffic = true;
  return true;
}

void bind_transfer(Instruction& instruction, bool loads) {
  const Form& form = instruction.form;
  const std::size_t elements = form.has("v4") ? 4 : form.has("v2") ? 2 : 1;
  require_form(form.has_only(memory_modifiers | "v2 v4") &&
               instruction.results.size() == (loads ? elements : 0) &&
               instruction.arguments.size() == (loads ? 1 : 1 + elements));
  instruction.bytes = form.type().bytes() * elements;
  instruction.touch = loads ? Touch::read : Touch::write;
  instruction.run = loads ? run_load : run_store;
}

void bind_atomic(Instruction& instruction) {
  const Form& form = instruction.form;
  constexpr Modifiers operations = "add inc dec min max and or xor exch cas";
  require_form(form.has(operations) && form.has_only(memory_modifiers | operations | "noftz") &&
               instruction.results.size() == (form.name == "atom" ? 1 : 0) &&
               instruction.arguments.size() == (form.has("cas") ? 3 : 2) &&
               (!form.type().is_float() || form.has("add exch")));
  instruction.bytes = form.type().bytes();
  instruction.touch = Touch::atomic;
  instruction.run = run_atomic;
}

}  // namespace

void run_load(Warp& warp, const Op& op) {
  if (count_for_vector_handler(warp, op, run_load)) return;
  const Instruction& instruction = *op.info;
  const Type type{instruction.form.type().kind, static_cast<u8>(8 * instruction.form.type().bytes())};
  LaneBytes data;
  load(warp, op, request_of(warp, op), data);
  for (std::size_t i = 0; i < instruction.results.size(); ++i) {
    for (const u32 lane : Lanes(warp.active)) {
      u64 bits = 0;
      copy_small(&bits, &data[lane][i * type.bytes()], type.bytes());
      warp.write(instruction.results[i], lane, extend(bits, type));
    }
  }
  if (instruction.form.has("volatile relaxed acquire")) warp.polled = true;
}

void run_store(Warp& warp, const Op& op) {
  if (count_for_vector_handler(warp, op, run_store)) return;
  const Instruction& instruction = *op.info;
  const u32 bytes = instruction.form.type().bytes();
  LaneBytes data{};
  for (std::size_t i = 1; i < instruction.arguments.size(); ++i) {
    for (const u32 lane : Lanes(warp.active)) {
      const u64 bits = warp.read(instruction.arguments[i], lane);
      copy_small(&data[lane][(i - 1) * bytes], &bits, bytes);
    }
  }
  store(warp, op, request_of(warp, op), data);
}

void run_atomic(Warp& warp, const Op& op) {
  if (count_for_vector_handler(warp, op, run_atomic)) return;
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

bool bind_memory_instruction(Instruction& instruction) {
  std::string_view& name = instruction.form.name;
  if (name == "ldu") name = "ld";
  if (name == "ld" || name == "st") {
    bind_transfer(instruction, name == "ld");
  } else if (name == "atom" || name == "red") {
    bind_atomic(instruction);
  } else {
    return false;
  }
  require_form(instruction.space != Space::none && instruction.form.type().bits >= 8 &&
               instruction.bytes <= 16);
  return true;
}

}  // namespace warpgrade::cpu_device
