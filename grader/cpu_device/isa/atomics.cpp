#include <cmath>

#include "cpu_device/isa/numbers.hpp"
#include "cpu_device/isa/scalar.hpp"

namespace warpgrade::cpu_device {

u64 atomic_result(const Form& form, Space space, u64 old, u64 operand, u64 second_operand) {
  const Type type = form.type();
  if (form.has("exch")) return operand;
  if (type.is_float()) {
    // Global memory has adders of its own, which flush f32 subnormals and pass an f64 NaN on unchanged.
    if (type == f64 && space == Space::global) {
      for (const u64 bits : {operand, old}) {
        if (std::isnan(std::bit_cast<double>(bits))) return bits;
      }
    }
    Form addition{.opcode = Opcode::add, .types = form.types};
    if (type == f32 && space == Space::global) addition.modifiers = "ftz";
    return float_rules().front().function(addition, {operand, old}).first;
  }
  if (form.has("add")) return old + operand;
  if (form.has("and")) return old & operand;
  if (form.has("or")) return old | operand;
  if (form.has("xor")) return old ^ operand;
  const __int128_t current = exact(old, type);
  const __int128_t given = exact(operand, type);
  if (form.has("cas")) return current == given ? second_operand : old;
  if (form.has("inc")) return current >= given ? 0 : old + 1;
  if (form.has("dec")) return current == 0 || current > given ? operand : old - 1;
  return (given < current) == form.has("min") ? operand : old;
}

}  // namespace warpgrade::cpu_device
