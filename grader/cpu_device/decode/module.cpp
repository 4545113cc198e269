#include "cpu_device/decode/module.hpp"

#include <cxxabi.h>

#include <cstring>

#include "cpu_device/decode/decoder.hpp"

namespace warpgrade::cpu_device {

Module::Module(std::string text, std::string source_root, DeviceMemory& memory,
               std::vector<std::string> staff_files)
    : text_(std::move(text)),
      source_root_(std::move(source_root)),
      staff_files_(std::move(staff_files)),
      syntax_(ptx::parse_module(text_)) {
  if (!source_root_.empty() && !source_root_.ends_with('/')) source_root_ += '/';
  for (const auto& [name, declared] : syntax_.variables) {
    if (declared.external || (declared.space != Space::global && declared.space != Space::constant)) continue;
    Allocation* allocation =
        memory.allocate(declared.bytes, declared.managed ? Allocation::managed : Allocation::variable);
    if (allocation == nullptr) throw Unsupported("variables larger than the device's memory");
    allocation->name = source_name(name);
    allocation->handed_out = true;
    allocation->awaits_first_launch = false;
    variables_[name] = allocation;
  }
  initialise_variables();
}

void Module::initialise_variables() {
  for (const auto& [name, allocation] : variables_) {
    if (allocation->freed) continue;
    const ptx::Variable& declared = syntax_.variables.at(name);
    std::memset(allocation->data, 0, allocation->size);
    std::byte* next = allocation->data;
    for (const ptx::Operand& value : declared.initialiser) {
      u64 bits = ptx::bits_as(value, declared.type);
      if (value.kind == ptx::Operand::symbol) {
        const Allocation* target = variable(value.name);
        bits = value.value + (target != nullptr ? target->address : address_of_function(value.name));
      }
      std::memcpy(next, &bits, declared.type.bytes());
      next += declared.type.bytes();
    }
  }
}

const Kernel* Module::kernel(const std::string& name) {
  const auto function = syntax_.functions.find(name);
  if (function == syntax_.functions.end() || !function->second.is_kernel) return nullptr;
  std::unique_ptr<Kernel>& decoded = kernels_[name];
  if (!decoded) decoded = decode_kernel(*this, function->second);
  return decoded.get();
}

Allocation* Module::variable(std::string_view name) const {
  const auto found = variables_.find(name);
  return found == variables_.end() ? nullptr : found->second;
}

u64 Module::address_of_function(std::string_view name) const {
  const auto found = syntax_.functions.find(name);
  if (found == syntax_.functions.end()) throw Unsupported("the symbol " + std::string(name));
  return 16 * (1 + std::distance(syntax_.functions.begin(), found));
}

std::string Module::submission_file(u32 number) const {
  const auto found = syntax_.files.find(number);
  if (found == syntax_.files.end() || !found->second.starts_with(source_root_)) return {};
  return found->second.substr(source_root_.size());
}

bool Module::is_library_file(u32 number) const {
  const auto found = syntax_.files.find(number);
  if (found == syntax_.files.end() || found->second.starts_with(source_root_)) return false;
  const auto names = [&](std::string_view part) { return found->second.find(part) != std::string::npos; };
  return names("/cub/") || names("/thrust/") || names("/cooperative_groups");
}

std::string source_name(std::string_view mangled) {
  // The compiler splits a shared array or struct that has only constant indices.
  constexpr std::string_view split_mark = "_$_";
  if (const std::size_t at = mangled.rfind(split_mark); at != std::string_view::npos)
    return source_name(mangled.substr(0, at)) + ".part" + std::string(mangled.substr(at + split_mark.size()));
  std::string whole(mangled);
  if (whole.starts_with("_Z")) {
    const std::unique_ptr<char, void (*)(void*)> text(
        abi::__cxa_demangle(whole.c_str(), nullptr, nullptr, nullptr), std::free);
    if (text) whole = text.get();
  }
  // The last word outside all brackets: no return type, scope, template arguments or parameters.
  std::string name;
  int depth = 0;
  for (const char c : whole) {
    if (c == '<' || c == '(') ++depth;
    if (depth == 0 && (c == ':' || c == ' ')) {
      name.clear();
    } else if (depth == 0) {
      name += c;
    }
    if (c == '>' || c == ')') --depth;
  }
  return name.empty() ? whole : name;
}

}  // namespace warpgrade::cpu_device
