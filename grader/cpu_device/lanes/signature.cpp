#include "cpu_device/lanes/signature.hpp"

namespace warpgrade::cpu_device {

void SignatureIndex::add(const Signature& signature) {
  for_each_word(signature.forms, ' ', [&](std::string_view text) {
    const Form form = parse_form(text);
    by_opcode_[static_cast<std::size_t>(form.opcode)].emplace_back(form, signatures_.size());
  });
  signatures_.push_back(signature);
}

std::optional<u32> SignatureIndex::find(const Instruction& instruction) const {
  if (instruction.results.size() != 1 || instruction.arguments.size() > 4) return std::nullopt;
  u32 wide = instruction.results[0].wide ? 1 : 0;
  Form wanted = instruction.form;
  // A plain move only needs the register's size, and PTX spells a pack as a move.
  if (wanted.is(Opcode::mov)) wanted.types = {Type{Type::untyped, static_cast<u8>(32 << wide)}};
  if (wanted.is(Opcode::pack)) wanted.opcode = Opcode::mov;
  for (std::size_t i = 0; i < instruction.arguments.size(); ++i)
    wide |= instruction.arguments[i].wide ? 2 << i : 0;
  for (const auto& [form, number] : by_opcode_[static_cast<std::size_t>(wanted.opcode)]) {
    const Signature& signature = signatures_[number];
    // An argument may be wider than its use, as constants are.
    if (form == wanted && signature.operands == 1 + instruction.arguments.size() &&
        (signature.wide_operands & ~wide) == 0 && (signature.wide_operands & 1) == (wide & 1))
      return number;
  }
  return std::nullopt;
}

}  // namespace warpgrade::cpu_device
