#include "cpu_device/decode/symbols.hpp"

namespace warpgrade::cpu_device {
namespace {

constexpr auto special_names = std::to_array<std::string_view>(
    {"%tid.x",       "%tid.y",  "%tid.z",       "%ctaid.x",           "%ctaid.y",         "%ctaid.z",
     "%ntid.x",      "%ntid.y", "%ntid.z",      "%nctaid.x",          "%nctaid.y",        "%nctaid.z",
     "%laneid",      "%warpid", "%lanemask_eq", "%lanemask_lt",       "%lanemask_le",     "%lanemask_gt",
     "%lanemask_ge", "%smid",   "%nsmid",       "%dynamic_smem_size", "%total_smem_size", "%envreg1",
     "%envreg2"});
static_assert(special_names.size() == static_cast<std::size_t>(Special::workspace_low) + 1);

FrameSlot append_slot(u32& end, const ptx::Variable& variable) {
  // Twice what CUDA allows a thread. It keeps offsets within 32 bits.
  constexpr u64 largest_frame = 1 << 20;
  const u64 offset = (u64{end} + variable.alignment - 1) / variable.alignment * variable.alignment;
  if (offset + variable.bytes > largest_frame) throw Unsupported("a frame of more than 1 MiB");
  end = offset + variable.bytes;
  return {static_cast<u32>(offset), static_cast<u32>(variable.bytes)};
}

template <class Entry>
const Entry* find_outwards(const ptx::Body& body, std::map<std::string_view, Entry> ptx::Scope::*table,
                           std::string_view name, u32 scope) {
  for (;; scope = body.scopes[scope].parent) {
    const auto& entries = body.scopes[scope].*table;
    if (const auto found = entries.find(name); found != entries.end()) return &found->second;
    if (scope == 0) return nullptr;
  }
}

[[noreturn]] void unknown_name(std::string_view name) { throw Unsupported("the name " + std::string(name)); }

}  // namespace

Symbols::Symbols(KernelBuilder& builder, const ptx::Function& function, const ptx::Body& body, u32 index)
    : builder_(builder), body_(body) {
  Kernel& kernel = builder.kernel();
  if (function.is_kernel) {
    for (const ptx::Variable& variable : function.parameters) {
      const FrameSlot slot = append_slot(kernel.parameter_bytes, variable);
      kernel.parameters.push_back(slot);
      parameters_[variable.name] = {builder.constant(address_map::frame_base), slot.offset, Space::param,
                                    slot.bytes};
    }
    return;
  }
  const auto place_all = [&](const std::vector<ptx::Variable>& variables, std::vector<FrameSlot>& slots) {
    for (const ptx::Variable& variable : variables) {
      if (variable.space != Space::param) throw Unsupported("functions with register parameters");
      slots.push_back(place_in_frame(variable));
      parameters_[variable.name] = {builder.frame(), slots.back().offset, Space::local, slots.back().bytes};
    }
  };
  place_all(function.results, kernel.functions[index].results);
  place_all(function.parameters, kernel.functions[index].parameters);
}

FrameSlot Symbols::place_in_frame(const ptx::Variable& variable) {
  return append_slot(frame_bytes_, variable);
}

Symbols::Meaning Symbols::meaning_of(std::string_view name, u32 scope) {
  const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  for (;; scope = body_.scopes[scope].parent) {
    const auto& variables = body_.scopes[scope].variables;
    if (const auto found = variables.find(name); found != variables.end())
      return meaning_of_variable(found->second, name);
    if (const auto found = variables.find(stem); found != variables.end() && found->second.numbered) {
      return meaning_of_variable(found->second, name);
    }
    if (scope == 0) break;
  }
  if (const auto found = parameters_.find(name); found != parameters_.end()) return found->second;
  const auto& variables = builder_.module().syntax().variables;
  if (const auto found = variables.find(name); found != variables.end())
    return meaning_of_variable(found->second, name);
  return meaning_of_builtin(name);
}

Symbols::Meaning Symbols::meaning_of_variable(const ptx::Variable& variable, std::string_view name) {
  const std::pair key(&variable, name);
  if (const auto known = meanings_.find(key); known != meanings_.end()) return known->second;
  Meaning meaning{.space = variable.space, .bytes = static_cast<u32>(variable.bytes), .type = variable.type};
  if (variable.space == Space::none) {
    meaning.base = builder_.new_register(variable.bytes == 8);
  } else if (variable.space == Space::shared) {
    meaning.base = builder_.constant(builder_.shared_address(variable));
  } else if (variable.space == Space::local || variable.space == Space::param) {
    if (variable.space == Space::local) array_bytes_ += meaning.bytes;
    meaning = {builder_.frame(), place_in_frame(variable).offset, Space::local, meaning.bytes};
  } else if (const Allocation* allocation = builder_.module().variable(name)) {
    meaning.base = builder_.constant(allocation->address);
  } else {
    unknown_name(name);
  }
  return meanings_[key] = meaning;
}

Symbols::Meaning Symbols::meaning_of_builtin(std::string_view name) {
  if (const auto* found = std::ranges::find(special_names, name); found != special_names.end()) {
    return {builder_.special(static_cast<Special>(found - special_names.begin()))};
  }
  if (name == "_") return {builder_.new_register(true)};
  if (name == "%nwarpid") return {builder_.constant(64)};
  if (name == "%reserved_smem_offset_1") {
    // Cooperative groups keep their barriers here. It has no space, as it is not the kernel's own.
    static const ptx::Variable reserved{.name = "reserved", .bytes = 1024};
    return {builder_.constant(builder_.shared_address(reserved))};
  }
  return {builder_.constant(builder_.module().address_of_function(name))};
}

u32 Symbols::label(std::string_view name, u32 scope) const {
  const u32* statement = find_outwards(body_, &ptx::Scope::labels, name, scope);
  if (statement == nullptr) unknown_name(name);
  return *statement;
}

const std::vector<ptx::Operand>& Symbols::branch_table(std::string_view name, u32 scope) const {
  const auto* table = find_outwards(body_, &ptx::Scope::branch_tables, name, scope);
  if (table == nullptr || table->empty()) unknown_name(name);
  return *table;
}

}  // namespace warpgrade::cpu_device
