#include <fmt/format.h>

#include <cstring>

#include "common/cpu_time.hpp"
#include "cpu_device/server/calls.hpp"
#include "cpu_device/server/launch_limits.hpp"
#include "cpu_device/server/linker.hpp"
#include "cpu_device/server/status.hpp"
#include "cpu_device/server/stream_races.hpp"

namespace warpgrade::cpu_device::calls {
namespace {

constexpr u64 longest_name = 1 << 20;

Module& module_of(Session& session, const Exchange& call) {
  if (call.argument(0) >= session.modules.size()) throw ProtocolBroken{};
  return session.modules[call.argument(0)];
}

LoadedKernel& kernel_of(Session& session, const Exchange& call) {
  if (call.argument(0) >= session.kernels.size()) throw ProtocolBroken{};
  return session.kernels[call.argument(0)];
}

Status status_after(Fault fault) {
  switch (fault) {
    case Fault::illegal_address: return Status::illegal_address;
    case Fault::misaligned: return Status::misaligned_address;
    case Fault::assertion: return Status::assertion;
    case Fault::timeout: return Status::launch_timeout;
    case Fault::unsupported: return Status::not_supported;
    default: return Status::launch_failure;
  }
}

void run_queued_launch(Session& session, Launch launch, bool cooperative, const std::vector<u64>& stack) {
  constexpr u64 launch_nanoseconds = 2000;
  constexpr u64 instructions_per_nanosecond = 300;
  // What a launch takes beyond this is its set-up, of which an endless loop may ask for any amount.
  constexpr u64 slowest_instruction_nanoseconds = 10'000;
  constexpr std::size_t most_output_bytes = 64 << 20;
  Allocation* workspace = cooperative ? session.memory.allocate(sizeof(u64), Allocation::variable) : nullptr;
  if (workspace != nullptr) launch.grid_workspace = workspace->address;
  session.memory.settle_managed_pages();
  const u64 budget = session.case_options.instruction_budget;
  StreamRaceCheck races(session);
  LaunchEnvironment environment{session.memory, session.options.target, session.case_options,
                                budget - std::min(session.case_instructions, budget),
                                session.options.threads};
  environment.choice = session.profiles.choice_for(launch, session.case_options);
  environment.limits = session.limits;
  environment.staff_files = session.options.staff_files;
  environment.footprint = races.footprint();
  if (environment.footprint != nullptr) environment.contested = session.queue.running().pointers;
  environment.progress = &device_status().progress;
  const std::int64_t start = thread_cpu_nanoseconds();
  LaunchResult result = session.engine.run(launch, environment);
  session.excused_nanoseconds += std::min<std::int64_t>(
      thread_cpu_nanoseconds() - start, result.instructions * slowest_instruction_nanoseconds);
  if (workspace != nullptr) session.memory.release(*workspace);

  session.case_instructions += result.instructions;
  session.nanoseconds += launch_nanoseconds + result.instructions / instructions_per_nanosecond;
  session.profiles.add(launch, result, session.memory);
  if (session.output.size() < most_output_bytes) session.output += result.output;
  races.finish();
  for (Finding& finding : result.findings) {
    finding.host_stack = stack;
    session.report(std::move(finding));
  }
  if (result.fault != Fault::none) session.lose_context(status_after(result.fault));
  const auto& sampling = session.case_options.sampling;
  if (sampling && sampling->ends_call && result.tally.blocks < launch.blocks())
    session.lose_context(Status::launch_timeout);
}

void note_pointers(const Session& session, const Launch& launch, Operation& operation) {
  for (std::size_t offset = 0; offset + sizeof(u64) <= launch.parameters.size(); offset += sizeof(u64)) {
    u64 word = 0;
    std::memcpy(&word, &launch.parameters[offset], sizeof word);
    if (session.textures.contains(word)) {
      operation.pointers.push_back(session.textures.at(word));
    } else if (const Allocation* allocation = session.memory.find(word)) {
      operation.pointers.push_back(word);
      operation.writes_for_host |= bool(allocation->file);
    }
  }
  // The addresses of the variables that it names.
  for (const Kernel::Constant& constant : launch.kernel->constants) {
    if (session.memory.find(constant.value) != nullptr) operation.pointers.push_back(constant.value);
  }
}

}  // namespace

void set_limits(Session& session, Exchange& call) { session.limits = {call.argument(0), call.argument(1)}; }

void describe_device(Session& session, Exchange& call) {
  const Target& target = session.options.target;
  call.values = {static_cast<u64>(target.architecture),
                 target.memory_bytes,
                 target.multiprocessors,
                 target.shared_bytes_opt_in,
                 session.memory.capacity() - session.memory.used(),
                 target.multiprocessor().warps};
}

void load_module(Session& session, Exchange& call) {
  constexpr std::size_t most_modules = 1024;
  constexpr u64 most_ptx_bytes = 256 << 20;
  if (session.modules.size() == most_modules) throw ProtocolBroken{};
  if (call.unread_bytes() > most_ptx_bytes) throw Unsupported("more than 256 MiB of PTX");
  session.modules.emplace_back(linked_ptx(call.read_text(most_ptx_bytes)), session.options.source_root,
                               session.memory);
  call.values = {session.modules.size() - 1};
}

void find_variable(Session& session, Exchange& call) {
  const Allocation* variable = module_of(session, call).variable(call.read_text(longest_name));
  if (variable == nullptr) throw Refusal{Status::invalid_symbol, "the device has no such variable"};
  call.values = {variable->address, variable->size};
  call.file = variable->file.get();
}

void find_kernel(Session& session, Exchange& call) {
  constexpr int usual_registers = 32;
  const Kernel* code = module_of(session, call).kernel(call.read_text(longest_name));
  if (code == nullptr) throw Refusal{Status::invalid_handle, "the device has no such kernel"};
  const u64 id = std::ranges::find(session.kernels, code, &LoadedKernel::code) - session.kernels.begin();
  if (id == session.kernels.size()) {
    const auto& known = session.options.registers_per_thread;
    session.kernels.push_back(
        {code, static_cast<u32>(known.contains(code->name) ? known.at(code->name) : usual_registers)});
  }
  call.values = {id, code->parameters.size(), code->parameter_bytes};
}

void list_parameters(Session& session, Exchange& call) {
  static_assert(sizeof(FrameSlot) == sizeof(protocol::Parameter));
  call.payload = std::as_bytes(std::span(kernel_of(session, call).code->parameters));
}

void describe_kernel(Session& session, Exchange& call) {
  const LoadedKernel& kernel = kernel_of(session, call);
  call.values = {kernel.code->static_shared_bytes, most_dynamic_shared_bytes(kernel),
                 kernel.code->local_bytes, kernel.registers, most_threads_per_block(kernel)};
}

void set_dynamic_shared(Session& session, Exchange& call) {
  LoadedKernel& kernel = kernel_of(session, call);
  const u64 limit = session.options.target.shared_bytes_opt_in;
  if (call.argument(1) > limit || call.argument(1) + kernel.code->static_shared_bytes > limit) {
    throw Refusal{Status::invalid_value,
                  fmt::format("a block may have {} bytes of shared memory in all", limit)};
  }
  kernel.most_dynamic_shared_bytes = call.argument(1);
}

void count_resident(Session& session, Exchange& call) {
  if (static_cast<s64>(call.argument(1)) <= 0)
    throw Refusal{Status::invalid_value, "the block has no threads"};
  call.values = {
      resident_blocks(session.options.target, kernel_of(session, call), call.argument(1), call.argument(2))};
}

void launch(Session& session, Exchange& call) {
  const LoadedKernel& kernel = kernel_of(session, call);
  const auto word = [&](std::size_t index) { return static_cast<u32>(call.argument(index)); };
  const bool cooperative = call.argument(9) != 0;
  Launch launch{.kernel = kernel.code,
                .grid = {word(1), word(2), word(3)},
                .block = {word(4), word(5), word(6)},
                .dynamic_shared_bytes = word(7),
                .parameters = std::vector<std::byte>(kernel.code->parameter_bytes),
                .stream = call.argument(8)};
  call.read(launch.parameters);
  if (auto& requests = session.record.launch_requests;
      std::ranges::count(requests, kernel.code->readable_name, &LaunchRequest::kernel) == 0) {
    requests.push_back({kernel.code->readable_name, launch.grid, launch.block});
  }
  require_launchable(session.options.target, kernel, launch, call.argument(7), cooperative);
  if (session.queue.stream(launch.stream) == nullptr) {
    throw Refusal{Status::invalid_handle,
                  fmt::format("{} did not run: its stream does not exist", kernel.code->readable_name),
                  "Create the stream first. It is the fourth value in <<<grid, block, shared, stream>>>.",
                  FindingKind::bad_launch};
  }
  Operation operation{.name = "launch of " + kernel.code->readable_name, .stack = call.stack()};
  note_pointers(session, launch, operation);
  operation.run = [&session, launch, cooperative, stack = call.stack()] {
    run_queued_launch(session, launch, cooperative, stack);
  };
  session.submit(launch.stream, std::move(operation));
}

}  // namespace warpgrade::cpu_device::calls
