#include "cpu_device/engine/engine.hpp"

#include "cpu_device/exec/lockstep.hpp"
#include "cpu_device/exec/traces.hpp"
#include "cpu_device/simd/selection.hpp"

namespace warpgrade::cpu_device {
namespace {

// Each costs every block a Placement for each of its warps.
constexpr u32 most_fixed_traces = 16;

bool compiles(const EngineOptions& options) {
  return options.compile_after && chosen_instruction_set != InstructionSet::portable;
}

jit::CompiledTrace* add_trace(Program& program, jit::Trace trace, const EngineOptions& options) {
  program.rows = std::max(program.rows, trace.spare_row + 1);

  return &program.traces.emplace_back(program.kernel, std::move(trace), chosen_instruction_set,
                                      options.compile_after.value_or(0));
}

void add_steps(Program& program, const BasicBlock& basic_block, const EngineOptions& options) {
  u32 next = basic_block.first;
  const auto add_single_until = [&](u32 end) {
    while (next < end) program.steps.push_back(program.ops[next++]);
  };
  if (compiles(options)) {
    for (jit::Trace& trace : jit::traces_of(program.kernel, basic_block)) {
      add_single_until(trace.first);
      Op step{.run = run_plain_trace, .index = next, .info = &program.kernel.instructions[next]};
      next = trace.end;
      const auto is_fixed = [&](const jit::AddressStream& it) {
        return it.space == Space::shared &&
               program.kernel.is_fixed[program.kernel.instructions[it.leader].arguments[0].id];
      };
      if (!trace.streams.empty()) step.run = run_loading_trace;
      if (trace.streams.empty()) step.run_all = run_plain_traces;
      if (!trace.streams.empty() && std::ranges::all_of(trace.streams, is_fixed) &&
          program.fixed_traces < most_fixed_traces) {
        step.run = run_fixed_trace;
        step.run_all = run_fixed_traces;
        step.site = program.fixed_traces++;
      }
      step.trace = add_trace(program, std::move(trace), options);
      program.steps.push_back(step);
    }
  }
  add_single_until(basic_block.first + basic_block.straight);
}

std::unique_ptr<Program> bind_kernel(const Kernel& kernel, const EngineOptions& options) {
  auto program = std::make_unique<Program>(kernel);
  u32 sites = 0;
  for (const Instruction& instruction : kernel.instructions) {
    Op& op = program->ops.emplace_back(general_op(instruction));
    if (instruction.may_reach(Space::global) || instruction.touch() == Touch::async_write) op.site = sites++;
    const Handler faster = options.compile_after ? simd::handler_for(instruction) : nullptr;
    if (faster != nullptr) op.run = faster;
    op.run_all = simd::block_handler_for(op.run);
    wrap_handler(op);
  }
  program->steps.reserve(program->ops.size());  // So that they stay in place.
  for (u32 index = 0; index < kernel.basic_blocks.size(); ++index) {
    BoundBasicBlock bound{kernel.basic_blocks[index], std::to_address(program->steps.end())};
    add_steps(*program, bound, options);
    bound.steps_end = std::to_address(program->steps.end());
    bound.ignores_order = ignores_order(kernel, bound);
    if (std::optional<jit::Trace> loop = compiles(options) ? jit::loop_trace_of(kernel, index) : std::nullopt)
      bound.loop = add_trace(*program, std::move(*loop), options);
    program->basic_blocks.push_back(bound);
  }
  program->allows_lockstep = options.lockstep && allows_lockstep(kernel);
  program->rows |= 1;  // So that one row of each warp does not crowd a few sets of the cache.
  return program;
}

}  // namespace

u32 Engine::compiled_bodies() const {
  u32 count = 0;
  for (const auto& [kernel, program] : programs_) {
    for (const jit::CompiledTrace& trace : program->traces) count += trace.variants();
  }
  return count;
}

LaunchResult Engine::run(const Launch& launch, const LaunchEnvironment& environment) {
  std::unique_ptr<Program>& program = programs_[launch.kernel];
  if (!program) program = bind_kernel(*launch.kernel, options_);
  return run_launch(*program, launch, environment);
}

}  // namespace warpgrade::cpu_device
