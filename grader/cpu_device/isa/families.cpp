#include "cpu_device/isa/families.hpp"

#include "cpu_device/isa/scalar.hpp"

namespace warpgrade::cpu_device {
namespace {

void complete_scalar(Instruction& instruction) {
  const std::size_t results = instruction.results.size();
  const std::size_t arguments = instruction.arguments.size();
  if (instruction.form.is(Opcode::mov) && results * arguments > 1) {
    require_form(std::min(results, arguments) == 1 && results * arguments <= 4);
    instruction.form.opcode = results == 1 ? Opcode::pack : Opcode::unpack;
  } else if (scalar_function_of(instruction) == nullptr) {
    throw Unsupported("");
  }
}

void complete_memory(Instruction& instruction) {
  constexpr Modifiers common =
      "global shared local const param weak volatile relaxed acquire release acq_rel cta gpu sys "
      "L2::cache_hint";
  const Form& form = instruction.form;
  const std::size_t results = instruction.results.size();
  const std::size_t arguments = instruction.arguments.size();
  const std::size_t elements = form.has("v4") ? 4 : form.has("v2") ? 2 : 1;
  if (instruction.touch() == Touch::atomic) {
    constexpr Modifiers operations = "add inc dec min max and or xor exch cas";
    require_form(form.has(operations) && form.has_only(common | operations | "noftz") &&
                 results == (form.is(Opcode::atom) ? 1 : 0) && arguments == (form.has("cas") ? 3 : 2) &&
                 (!form.type().is_float() || form.has("add exch")));
  } else {
    const bool loads = form.is(Opcode::ld);
    require_form(form.has_only(common | "v2 v4") && results == (loads ? elements : 0) &&
                 arguments == (loads ? 1 : 1 + elements));
  }
  instruction.bytes = form.type().bytes() * elements;
  require_form(instruction.space != Space::none && form.type().bits >= 8 && instruction.bytes <= 16);
}

void complete_async_copy(const Instruction& instruction) {
  if (!instruction.form.is(Opcode::cp_async)) return;
  const std::size_t arguments = instruction.arguments.size();
  require_form(instruction.form.has_only("async shared global L2::cache_hint") &&
               instruction.space == Space::shared && (arguments == 3 || arguments == 4) &&
               (instruction.bytes == 4 || instruction.bytes == 8 || instruction.bytes == 16));
}

void complete_mbarrier(Instruction& instruction) {
  Form& form = instruction.form;
  require_form(
      !instruction.arguments.empty() &&
      form.has_only("async mbarrier shared init inval arrive arrive_drop noComplete noinc test_wait parity "
                    "pending_count release acquire cta"));
  if (form.is(Opcode::mbarrier_pending)) return require_form(instruction.results.size() == 1);
  require_form(instruction.space != Space::none);
  if (form.has("arrive arrive_drop")) form.modifiers = form.modifiers | "release";
  instruction.bytes = sizeof(u64);
}

void complete_warp(const Instruction& instruction) {
  const Form& form = instruction.form;
  const auto require = [&](std::size_t arguments, Modifiers allowed) {
    require_form(instruction.arguments.size() == arguments && form.has_only(allowed) &&
                 instruction.results.size() <= 2 && instruction.results.empty() == form.is(Opcode::bar_warp));
  };
  switch (form.opcode) {
    case Opcode::shfl: return require(4, "sync up down bfly idx");
    case Opcode::vote: return require(2, "sync all any uni ballot");
    case Opcode::match: return require(2, "sync all any");
    case Opcode::redux: return require(2, "sync add min max and or xor");
    case Opcode::bar_warp: return require(1, "warp sync");
    default: return require(0, "");
  }
}

void complete_texture(Instruction& instruction) {
  const Form& form = instruction.form;
  require_form(form.has_only("1d 2d v4") && form.type().bits == 32 && form.types[1].bits == 32 &&
               instruction.results.size() == 4 && instruction.arguments.size() == (form.has("2d") ? 3 : 2));
  instruction.space = Space::global;
  instruction.bytes = sizeof(u32);  // For the counters. The texture has the true size.
}

void complete_control(const Instruction& instruction) {
  const Form& form = instruction.form;
  const std::size_t arguments = instruction.arguments.size();
  if (form.is(Opcode::bar)) {
    require_form(form.has_only("sync aligned cta arrive red popc and or"));
    require_form(form.has("red") ? instruction.results.size() == 1 && (arguments == 2 || arguments == 3)
                                 : arguments == 1 || arguments == 2);
  } else if (form.is(Opcode::unsupported) || instruction.flow() != Flow::next) {
    throw Unsupported("");
  }
  if (form.is(Opcode::fence)) require_form(form.has_only("sc acq_rel acquire release cta gl gpu sys"));
  if (form.is(Opcode::nanosleep)) require_form(arguments == 1);
}

}  // namespace

ScalarFunction scalar_function_of(const Instruction& instruction) {
  const Form& form = instruction.form;
  const std::size_t results = instruction.results.size();
  if (results < 1 || results > 2 || (form.type().kind == Type::none && !form.is(Opcode::isspacep)))
    return nullptr;
  for (const auto rules : {form.type().is_float() ? float_rules() : integer_rules(), conversion_rules(),
                           comparison_rules(), video_rules()}) {
    for (const ScalarRule& rule : rules) {
      if (form.is(rule.opcode) && rule.arguments == instruction.arguments.size() &&
          form.has_only(rule.allowed))
        return rule.function;
    }
  }
  return nullptr;
}

void complete_instruction(Instruction& instruction) {
  switch (instruction.form.properties().family) {
    case Family::scalar: return complete_scalar(instruction);
    case Family::memory: return complete_memory(instruction);
    case Family::async_copy: return complete_async_copy(instruction);
    case Family::mbarrier: return complete_mbarrier(instruction);
    case Family::warp: return complete_warp(instruction);
    case Family::tensor: return complete_tensor_instruction(instruction);
    case Family::texture: return complete_texture(instruction);
    case Family::control: return complete_control(instruction);
  }
}

}  // namespace warpgrade::cpu_device
