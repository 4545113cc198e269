// Loads modules, and answers questions about their kernels and the device that they run on.
#include <fmt/format.h>

#include "cpu_device/server/calls.hpp"
#include "cpu_device/server/launch_limits.hpp"
#include "cpu_device/server/linker.hpp"

namespace warpgrade::cpu_device::calls {
namespace {

// Mangled names of templates get long, but never this long.
constexpr u64 longest_name = 1 << 20;

Module& module_of(Context& context, const Exchange& call) {
  if (call.argument(0) >= context.modules.size()) throw ProtocolBroken{};
  return context.modules[call.argument(0)];
}

}  // namespace

void set_limits(Context& context, Exchange& call) { context.limits = {call.argument(0), call.argument(1)}; }

void describe_device(Context& context, Exchange& call) {
  const Target& target = context.options.target;
  call.values = {static_cast<u64>(target.architecture),
                 target.memory_bytes,
                 target.multiprocessors,
                 target.shared_bytes_opt_in,
                 context.memory.capacity() - context.memory.used(),
                 target.multiprocessor().warps};
}

void load_module(Context& context, Exchange& call) {
  // Both bound the device's memory, far above any real program.
  constexpr std::size_t most_modules = 1024;
  constexpr u64 most_ptx_bytes = 256 << 20;
  if (context.modules.size() == most_modules) throw ProtocolBroken{};
  if (call.unread_bytes() > most_ptx_bytes) throw Unsupported("more than 256 MiB of PTX");
  context.modules.emplace_back(linked_ptx(call.read_text(most_ptx_bytes)), context.options.source_root,
                               context.memory, context.options.staff_files);
  call.values = {context.modules.size() - 1};
}

void find_variable(Context& context, Exchange& call) {
  const Allocation* variable = module_of(context, call).variable(call.read_text(longest_name));
  if (variable == nullptr) throw Refusal{Status::invalid_symbol, "the device has no such variable"};
  call.values = {variable->address, variable->size};
  call.file = variable->file.get();
}

void find_kernel(Context& context, Exchange& call) {
  // For a kernel that ptxas did not report. It allows the largest block.
  constexpr int usual_registers = 32;
  const Kernel* code = module_of(context, call).kernel(call.read_text(longest_name));
  if (code == nullptr) throw Refusal{Status::invalid_handle, "the device has no such kernel"};
  const u64 id = std::ranges::find(context.kernels, code, &LoadedKernel::code) - context.kernels.begin();
  if (id == context.kernels.size()) {
    const auto& known = context.options.registers_per_thread;
    context.kernels.push_back(
        {code, static_cast<u32>(known.contains(code->name) ? known.at(code->name) : usual_registers)});
  }
  call.values = {id, code->parameters.size(), code->parameter_bytes};
}

void list_parameters(Context& context, Exchange& call) {
  static_assert(sizeof(FrameSlot) == sizeof(protocol::Parameter));
  call.payload = std::as_bytes(std::span(context.kernel(call.argument(0)).code->parameters));
}

void describe_kernel(Context& context, Exchange& call) {
  const LoadedKernel& kernel = context.kernel(call.argument(0));
  call.values = {kernel.code->static_shared_bytes, most_dynamic_shared_bytes(kernel),
                 kernel.code->local_bytes, kernel.registers, most_threads_per_block(kernel)};
}

void set_dynamic_shared(Context& context, Exchange& call) {
  LoadedKernel& kernel = context.kernel(call.argument(0));
  const u64 limit = context.options.target.shared_bytes_opt_in;
  if (call.argument(1) > limit || call.argument(1) + kernel.code->static_shared_bytes > limit) {
    throw Refusal{Status::invalid_value,
                  fmt::format("a block may have {} bytes of shared memory in all", limit)};
  }
  kernel.most_dynamic_shared_bytes = call.argument(1);
}

void count_resident(Context& context, Exchange& call) {
  if (static_cast<s64>(call.argument(1)) <= 0)
    throw Refusal{Status::invalid_value, "the block has no threads"};
  call.values = {resident_blocks(context.options.target, context.kernel(call.argument(0)), call.argument(1),
                                 call.argument(2))};
}

}  // namespace warpgrade::cpu_device::calls
