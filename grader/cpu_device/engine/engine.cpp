#include "cpu_device/engine/engine.hpp"

#include "cpu_device/exec/traces.hpp"
#include "cpu_device/simd/selection.hpp"

namespace warpgrade::cpu_device {
namespace {

jit::CompiledTrace* add_trace(Program& program, jit::Trace trace, const EngineOptions& options) {
  program.rows = std::max(program.rows, trace.spare_row + 1);
  const InstructionSet set = options.compile_after ? chosen_instruction_set : InstructionSet::portable;
  return &program.traces.emplace_back(program.kernel, std::move(trace), set,
                                      options.compile_after.value_or(0));
}

void add_steps(Program& program, const BasicBlock& basic_block, const EngineOptions& options) {
  u32 next = basic_block.first;
  const auto add_single_until = [&](u32 end) {
    while (next < end) program.steps.push_back(program.ops[next++]);
  };
  if (options.compile_after && chosen_instruction_set != InstructionSet::portable) {
    for (jit::Trace& trace : jit::traces_of(program.kernel, basic_block)) {
      add_single_until(trace.first);
      Op step{.run = run_trace, .index = next, .info = &program.kernel.instructions[next]};
      next = trace.end;
      step.trace = add_trace(program, std::move(trace), options);
      program.steps.push_back(step);
    }
  }
  add_single_until(basic_block.first + basic_block.straight);
}

std::unique_ptr<Program> bind_kernel(const Kernel& kernel, const EngineOptions& options) {
  auto program = std::make_unique<Program>(kernel);
  for (const Instruction& instruction : kernel.instructions) {
    Op& op = program->ops.emplace_back(general_op(instruction));
    const Handler faster = options.compile_after ? simd::handler_for(instruction) : nullptr;
    if (faster != nullptr) op.run = faster;
    wrap_handler(op);
  }
  program->steps.reserve(program->ops.size());  // So that they stay in place.
  for (u32 index = 0; index < kernel.basic_blocks.size(); ++index) {
    BoundBasicBlock bound{kernel.basic_blocks[index], std::to_address(program->steps.end())};
    add_steps(*program, bound, options);
    bound.steps_end = std::to_address(program->steps.end());
    if (std::optional<jit::Trace> loop = jit::loop_trace_of(kernel, index)) {
      bound.gathers_warps = std::ranges::count(loop->streams, Space::global, &jit::Stream::space) != 0;
      bound.loop = add_trace(*program, std::move(*loop), options);
    }
    program->basic_blocks.push_back(bound);
  }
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
