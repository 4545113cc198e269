// Queues a launch, and runs it when its turn comes.
#include <fmt/format.h>

#include <cstring>

#include "common/cpu_time.hpp"
#include "cpu_device/server/calls.hpp"
#include "cpu_device/server/launch_limits.hpp"
#include "cpu_device/server/status.hpp"
#include "cpu_device/server/stream_races.hpp"

namespace warpgrade::cpu_device::calls {
namespace {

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

void run_queued_launch(Context& context, Launch launch, bool cooperative, const std::vector<u64>& stack) {
  // These two are only for events, whose times must be plausible and the same on any machine.
  constexpr u64 launch_nanoseconds = 2000;
  constexpr u64 instructions_per_nanosecond = 300;
  // What a launch takes beyond this is its set-up, of which an endless loop may ask for any amount.
  constexpr u64 slowest_instruction_nanoseconds = 10'000;
  // Of all launches between two replies. Later output is dropped.
  constexpr std::size_t most_output_bytes = 64 << 20;
  Allocation* workspace = cooperative ? context.memory.allocate(sizeof(u64), Allocation::variable) : nullptr;
  if (workspace != nullptr) launch.grid_workspace = workspace->address;
  context.memory.settle_managed_pages();
  const u64 budget = context.case_options.instruction_budget;
  StreamRaceCheck races(context);
  LaunchEnvironment environment{context.memory, context.options.target, context.case_options,
                                budget - std::min(context.case_instructions, budget),
                                context.options.threads};
  environment.choice = context.profiles.choice_for(launch, context.case_options);
  environment.limits = context.limits;
  environment.staff_files = context.options.staff_files;
  environment.footprint = races.footprint();
  if (environment.footprint != nullptr) environment.shared_with_streams = context.queue.running().pointers;
  environment.progress = &device_status().progress;
  const std::int64_t start = thread_cpu_nanoseconds();
  LaunchResult result = context.engine.run(launch, environment);
  context.exempt_nanoseconds += std::min<std::int64_t>(thread_cpu_nanoseconds() - start,
                                                       result.instructions * slowest_instruction_nanoseconds);
  if (workspace != nullptr) context.memory.release(*workspace);

  context.case_instructions += result.instructions;
  context.nanoseconds += launch_nanoseconds + result.instructions / instructions_per_nanosecond;
  context.profiles.add(launch, result, context.memory);
  if (context.output.size() < most_output_bytes) context.output += result.output;
  races.finish();
  for (Finding& finding : result.findings) {
    finding.host_stack = stack;
    context.report(std::move(finding));
  }
  if (result.fault != Fault::none) context.lose_context(status_after(result.fault));
  const auto& sampling = context.case_options.sampling;
  if (sampling && sampling->ends_call && result.counters.blocks < launch.blocks())
    context.lose_context(Status::launch_timeout);
}

void note_pointers(const Context& context, const Launch& launch, Operation& operation) {
  for (std::size_t offset = 0; offset + sizeof(u64) <= launch.parameters.size(); offset += sizeof(u64)) {
    u64 word = 0;
    std::memcpy(&word, &launch.parameters[offset], sizeof word);
    if (context.textures.contains(word)) {
      operation.pointers.push_back(context.textures.at(word));
    } else if (const Allocation* allocation = context.memory.find(word)) {
      operation.pointers.push_back(word);
      operation.writes_for_host |= bool(allocation->file);
    }
  }
  // The addresses of the variables that it names.
  for (const Kernel::Constant& constant : launch.kernel->constants) {
    if (context.memory.find(constant.value) != nullptr) operation.pointers.push_back(constant.value);
  }
}

std::vector<u64> pointers_of(const Launch& launch) {
  std::vector<u64> pointers;
  for (const FrameSlot& slot : launch.kernel->parameters) {
    u64& pointer = pointers.emplace_back(~u64{0});
    if (slot.bytes == sizeof pointer) std::memcpy(&pointer, &launch.parameters[slot.offset], sizeof pointer);
  }
  return pointers;
}

}  // namespace

void launch(Context& context, Exchange& call) {
  const LoadedKernel& kernel = context.kernel(call.argument(0));
  const auto word = [&](std::size_t index) { return static_cast<u32>(call.argument(index)); };
  const bool cooperative = call.argument(9) != 0;
  Launch launch{.kernel = kernel.code,
                .grid = {word(1), word(2), word(3)},
                .block = {word(4), word(5), word(6)},
                .dynamic_shared_bytes = word(7),
                .parameters = std::vector<std::byte>(kernel.code->parameter_bytes),
                .stream = call.argument(8)};
  call.read(launch.parameters);
  if (auto& requests = context.record.launch_requests;
      std::ranges::count(requests, kernel.code->readable_name, &LaunchRequest::kernel) == 0) {
    requests.push_back(
        {kernel.code->readable_name, launch.grid, launch.block, call.stack(), pointers_of(launch)});
  }
  require_launchable(context.options.target, kernel, launch, call.argument(7), cooperative);
  if (context.queue.stream(launch.stream) == nullptr) {
    throw Refusal{Status::invalid_handle,
                  fmt::format("{} did not run: its stream does not exist", kernel.code->readable_name),
                  "Create the stream first. It is the fourth value in <<<grid, block, shared, stream>>>.",
                  FindingKind::bad_launch};
  }
  Operation operation{.name = "launch of " + kernel.code->readable_name, .stack = call.stack()};
  note_pointers(context, launch, operation);
  operation.run = [&context, launch, cooperative, stack = call.stack()] {
    run_queued_launch(context, launch, cooperative, stack);
  };
  context.submit(launch.stream, std::move(operation));
}

}  // namespace warpgrade::cpu_device::calls
