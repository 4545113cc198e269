#include <span>

#include "cpu_device/decode/symbols.hpp"
#include "cpu_device/isa/families.hpp"

namespace warpgrade::cpu_device {
namespace {

using ptx::Operand;

Space space_in(const Form& form) {
  if (form.has("shared")) return Space::shared;
  if (form.has("global")) return Space::global;
  if (form.has("local")) return Space::local;
  if (form.has("const")) return Space::constant;
  return form.has("param") ? Space::param : Space::generic;
}

bool has_result(const Form& form, const std::vector<Operand>& operands) {
  if (operands.empty() || operands[0].kind == Operand::address) return false;
  if (form.is(Opcode::bar, Opcode::bar_warp)) return form.has("red");
  return !form.is(Opcode::nanosleep, Opcode::pmevent, Opcode::cp_wait);
}

// The type in a vote or a barrier is that of its result, not of its mask or thread count.
Type type_of_constants(const Form& form) {
  if (form.is(Opcode::vote, Opcode::bar, Opcode::bar_warp)) return {};
  return form.is(Opcode::cvt, Opcode::set) ? form.types[1] : form.type();
}

std::span<const Operand> items_of(const Operand& operand) {
  return operand.kind == Operand::list ? std::span(operand.items) : std::span(&operand, 1);
}

Opcode library_call_of(std::string_view function) {
  if (function == "vprintf") return Opcode::call_printf;
  if (function == "__assertfail") return Opcode::call_assert;
  if (function == "malloc") return Opcode::call_malloc;
  if (function == "free") return Opcode::call_free;
  throw Unsupported("the device function " + source_name(function));
}

// Turns one function's statements into instructions whose operands are all plain values.
class Lowering {
 public:
  Lowering(KernelBuilder& builder, const ptx::Function& function, u32 index)
      : builder_(builder),
        body_(ptx::parse_body(function.body.value_or(""))),
        symbols_(builder, function, body_, index),
        index_(index),
        first_site_(builder.new_sites(body_.positions.size())),
        carry_(builder.new_register(false)) {}

  std::vector<Instruction> run() {
    std::vector<u32> starts;
    for (const ptx::Statement& statement : body_.statements) {
      starts.push_back(out_.size());
      statement_ = &statement;
      update_location();
      try {
        lower(starts.size());
      } catch (const Unsupported& lack) {
        out_.resize(starts.back());
        emit({.text = statement.opcode, .lacking = lack.what()});
      }
    }
    starts.push_back(out_.size());
    out_.push_back({.text = "ret", .form = {return_opcode()}, .location = location_});
    for (Instruction& instruction : out_) {
      for (u32& target : instruction.targets) target = starts[target];
    }
    // A callee's frame follows its caller's, and must be aligned for any type.
    const bool has_frame = index_ != 0 || builder_.kernel().functions.size() > 1;
    builder_.kernel().functions[index_].frame_bytes =
        has_frame ? (symbols_.frame_bytes() / 16 + 1) * 16 : symbols_.frame_bytes();
    builder_.kernel().functions[index_].array_bytes = symbols_.array_bytes();
    return std::move(out_);
  }

 private:
  Opcode return_opcode() const { return index_ == 0 ? Opcode::exit : Opcode::ret; }

  // The innermost of the inlined calls that is in the submission. Within the staff's code it is the
  // outermost, since an accessor's line would not tell their use of it from a student's.
  void update_location() {
    if (std::exchange(position_, statement_->position) == statement_->position) return;
    const Module& module = builder_.module();
    in_library_ = false;
    SourceLocation found;
    for (u32 at = position_; at != 0; at = body_.positions[at].inlined_at) {
      in_library_ |= found.line == 0 && module.is_library_file(body_.positions[at].file);
      std::string file = module.submission_file(body_.positions[at].file);
      if (file.empty() || body_.positions[at].line == 0) continue;
      if (found.line != 0 && !module.is_staff_file(file)) break;
      found = {std::move(file), static_cast<int>(body_.positions[at].line)};
      if (!module.is_staff_file(found.file)) break;
    }
    if (found.line != 0) location_ = builder_.location(found);
  }

  void emit(Instruction instruction) {
    instruction.location = location_;
    instruction.in_library = in_library_;
    instruction.site = first_site_ + statement_->position;
    out_.push_back(std::move(instruction));
  }

  void emit_completed(Instruction instruction) {
    complete_instruction(instruction);
    emit(std::move(instruction));
  }

  Value compute(std::string_view opcode, bool wide, std::vector<Value> arguments) {
    const Value result = builder_.new_register(wide);
    emit_completed(
        {.text = opcode, .form = parse_form(opcode), .results = {result}, .arguments = std::move(arguments)});
    return result;
  }

  Symbols::Meaning meaning_of(const Operand& operand) {
    return symbols_.meaning_of(operand.name, statement_->scope);
  }

  Value argument(const Operand& operand, Type type) {
    if (operand.kind != Operand::symbol) return builder_.constant(ptx::bits_as(operand, type));
    if (operand.name.starts_with("%clock") || operand.name.starts_with("%globaltimer")) {
      const Value time = builder_.new_register(true);
      emit({.text = "mov.u64", .form = {Opcode::read_clock}, .results = {time}});
      return operand.name.ends_with("_hi") ? compute("shr.u64", true, {time, builder_.constant(32)}) : time;
    }
    const Symbols::Meaning meaning = meaning_of(operand);
    if (operand.negated) return compute("not.pred", false, {meaning.base});
    const u64 offset = meaning.offset + operand.value;
    return offset == 0 ? meaning.base : compute("add.u64", true, {meaning.base, builder_.constant(offset)});
  }

  Value result(const Operand& operand) {
    const Value value = meaning_of(operand).base;
    if (value.row != 0) throw Unsupported("a result that is no register");
    return value;
  }

  void add_address(Instruction& instruction, const Operand& operand) {
    if (instruction.arguments.size() > 1) throw Unsupported("an address in this place");
    const Symbols::Meaning meaning =
        operand.name.empty() ? Symbols::Meaning{builder_.constant(0)} : meaning_of(operand);
    instruction.offset.at(instruction.arguments.size()) = static_cast<s64>(meaning.offset + operand.value);
    if (instruction.arguments.empty()) {
      instruction.space = space_in(instruction.form);
      // Only a kernel's parameters have a space of their own; those of calls lie in local memory.
      if (instruction.space == Space::param && index_ != 0) instruction.space = Space::local;
      if (meaning.space != Space::none) instruction.space = meaning.space;
    }
    instruction.arguments.push_back(meaning.base);
  }

  void add_operands(Instruction& instruction) {
    const Form& form = instruction.form;
    std::span operands(statement_->operands);
    if (has_result(form, statement_->operands)) {
      for (const Operand& item : items_of(operands[0])) instruction.results.push_back(result(item));
      operands = operands.subspan(1);
    }
    if (form.has("L2::cache_hint") && !operands.empty()) operands = operands.first(operands.size() - 1);
    const Type type = type_of_constants(form);
    for (const Operand& operand : operands) {
      if (operand.kind == Operand::address) {
        add_address(instruction, operand);
        for (const Operand& item : operand.items)
          instruction.arguments.push_back(argument(item, form.types[1]));
        continue;
      }
      for (const Operand& item : items_of(operand)) instruction.arguments.push_back(argument(item, type));
    }
    if (form.is(Opcode::addc, Opcode::subc, Opcode::madc)) instruction.arguments.push_back(carry_);
    if (form.is(Opcode::cp_async) && operands.size() >= 3) describe_copy(instruction, operands);
    if (form.has("cc")) instruction.results.push_back(carry_);
  }

  // The opcode of cp.async has no type: its size and the type of its last operand are in the operands.
  void describe_copy(Instruction& instruction, std::span<const Operand> operands) {
    instruction.bytes = operands[2].kind == Operand::integer ? operands[2].value : 0;
    if (operands.back().kind == Operand::symbol) instruction.form.types[0] = meaning_of(operands.back()).type;
  }

  // A kernel's parameter at a known offset is a constant of the launch.
  bool lower_parameter_load(const Instruction& load) {
    if (!load.form.is(Opcode::ld) || load.space != Space::param || load.arguments[0].row == 0) return false;
    const Type type = load.form.type();
    const s64 end = load.offset[0] + static_cast<s64>(load.results.size() * type.bytes());
    if (load.offset[0] < 0 || end > builder_.kernel().parameter_bytes || type.bytes() == 0) return false;
    u32 offset = load.offset[0];
    for (const Value& value : load.results) {
      emit_completed({.text = load.text,
                      .form = parse_form(value.wide ? "mov.b64" : "mov.b32"),
                      .results = {value},
                      .arguments = {builder_.parameter(offset, type)},
                      .guard = load.guard,
                      .guard_negated = load.guard_negated});
      offset += type.bytes();
    }
    return true;
  }

  // The elements that only the compiler reads may be out of bounds, or another thread's. That is no fault.
  bool lower_widened_load(const Instruction& load) {
    if (!statement_->used_bytes || !load.form.is(Opcode::ld) || load.results.size() < 2) return false;
    const u32 bytes = load.form.type().bytes();
    Instruction element = load;
    element.form.modifiers = load.form.modifiers.without("v2 v4");
    // The first result may be the address register.
    element.arguments = {
        compute(load.arguments[0].wide ? "mov.b64" : "mov.b32", load.arguments[0].wide, load.arguments)};
    for (u32 i = 0; i < load.results.size() && i * bytes < 32; ++i) {
      if ((*statement_->used_bytes >> i * bytes & ((1U << bytes) - 1)) == 0) continue;
      element.results = {load.results[i]};
      element.offset[0] = load.offset[0] + s64{i} * bytes;
      emit_completed(element);
    }
    return true;
  }

  std::vector<FrameSlot> slots_of(const Operand& list) {
    std::vector<FrameSlot> slots;
    for (const Operand& item : list.items) {
      const Symbols::Meaning meaning = meaning_of(item);
      if (meaning.space != Space::local) throw Unsupported("calls with register arguments");
      slots.push_back({static_cast<u32>(meaning.offset), meaning.bytes});
    }
    return slots;
  }

  void lower_call(Instruction& instruction) {
    CallSite site{.caller = index_};
    const Operand* target = nullptr;
    for (const Operand& operand : statement_->operands) {
      if (operand.kind == Operand::list)
        (target == nullptr ? site.results : site.arguments) = slots_of(operand);
      if (operand.kind != Operand::list && target == nullptr) target = &operand;
    }
    if (target == nullptr) throw Unsupported("a call with no target");
    instruction.arguments = {builder_.frame()};

    const auto& functions = builder_.module().syntax().functions;
    const auto callee = functions.find(target->name);
    if (callee == functions.end()) {
      instruction.arguments.push_back(argument(*target, {}));
      builder_.link_all_functions();
    } else if (callee->second.body && !callee->second.is_kernel) {
      site.callee = builder_.link(callee->second);
    } else {
      instruction.form.opcode = library_call_of(target->name);
    }
    instruction.call = std::make_shared<CallSite>(std::move(site));
  }

  bool lower_jump(Instruction& instruction) {
    Form& form = instruction.form;
    const std::vector<Operand>& operands = statement_->operands;
    const u32 scope = statement_->scope;
    if (form.is(Opcode::bra) && operands.size() == 1) {
      instruction.targets = {symbols_.label(operands[0].name, scope)};
    } else if (form.is(Opcode::brx) && operands.size() == 2) {
      instruction.arguments = {argument(operands[0], {})};
      for (const Operand& entry : symbols_.branch_table(operands[1].name, scope)) {
        instruction.targets.push_back(symbols_.label(entry.name, scope));
      }
    } else if (form.is(Opcode::ret, Opcode::exit)) {
      if (form.is(Opcode::ret)) form.opcode = return_opcode();
    } else if (form.is(Opcode::call)) {
      lower_call(instruction);
    } else {
      return false;
    }
    return true;
  }

  void lower(u32 next_statement) {
    Instruction instruction{.text = statement_->opcode, .form = parse_form(statement_->opcode)};
    if (statement_->guard) {
      instruction.guard = meaning_of(*statement_->guard).base;
      instruction.guard_negated = statement_->guard->negated;
    }
    if (!lower_jump(instruction)) {
      add_operands(instruction);
      if (lower_parameter_load(instruction) || lower_widened_load(instruction)) return;
      complete_instruction(instruction);
    }
    // The scheduler knows one conditional jump, so the rest of what it handles is jumped over.
    const bool scheduled = instruction.is_collective() ||
                           (instruction.flow() != Flow::next && instruction.flow() != Flow::branch);
    if (instruction.guard && scheduled) {
      emit({.text = "bra",
            .form = {Opcode::bra},
            .guard = std::exchange(instruction.guard, std::nullopt),
            .guard_negated = !instruction.guard_negated,

            .targets = {next_statement}});
    }
    emit(std::move(instruction));
  }

  KernelBuilder& builder_;
  ptx::Body body_;
  Symbols symbols_;
  u32 index_;
  u32 first_site_;
  Value carry_;
  const ptx::Statement* statement_ = nullptr;
  u32 position_ = 0;
  u32 location_ = 0;
  bool in_library_ = false;
  std::vector<Instruction> out_;
};

}  // namespace

std::vector<Instruction> lower_function(KernelBuilder& builder, const ptx::Function& function, u32 index) {
  return Lowering(builder, function, index).run();
}

}  // namespace warpgrade::cpu_device
