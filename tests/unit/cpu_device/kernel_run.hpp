#pragma once

#include <algorithm>
#include <cstring>
#include <optional>
#include <string>

#include "cpu_device/decode/module.hpp"
#include "cpu_device/engine/engine.hpp"

namespace warpgrade::cpu_device {

struct RunShape {
  u32 blocks = 1;
  u32 threads = 64;
  unsigned host_threads = 1;
  u64 budget = 50'000'000;
  u32 words = 1 << 16;
  EngineOptions engine{.compile_after = 2};
  std::vector<u32> input{};  // 1024 uninitialised bytes follow.
  u32 launches = 1;
  bool count_traffic = false;
  std::optional<u32> input_in_buffer{};  // %input points to this byte of the buffer.
};

struct KernelRun {
  LaunchResult result;
  std::vector<u32> memory;
  u32 compiled_bodies = 0;

  bool has(FindingKind kind) const { return std::ranges::count(result.findings, kind, &Finding::kind) > 0; }
  std::string findings() const {
    std::string text;
    for (const Finding& finding : result.findings) {
      text += std::to_string(finding.where.line) + ": " + finding.message + "\n";
      for (const Note& note : finding.notes) text += "  " + note.text + "\n";
    }
    return text;
  }
};

// Runs PTX statements over a zeroed buffer. They find its address in %buffer, the input in %input, their
// place in %thread and %block, and 4096 bytes of shared memory as `tile`.
inline KernelRun run_statements(const std::string& statements, const RunShape& shape = {}) {
  DeviceMemory memory(1 << 30);
  Module module(R"(.version 8.0 .target sm_80 .address_size 64 .file 1 "/course/kernel.cu"
                   .entry kernel(.param .u64 argument, .param .u64 second) {
                     .reg .b32 %r<16>, %thread, %block; .reg .b64 %d<8>, %buffer, %input; .reg .pred %p<4>;
                     .shared .align 16 .b8 tile[4096];
                     ld.param.u64 %buffer, [argument]; ld.param.u64 %input, [second];
                     mov.u32 %thread, %tid.x; mov.u32 %block, %ctaid.x;
                )" + statements +
                    "}",
                "/course", memory);
  Allocation& buffer = *memory.allocate(u64{4} * shape.words, Allocation::variable);
  Launch launch{module.kernel("kernel"), {shape.blocks, 1, 1}, {shape.threads, 1, 1}};
  Allocation& input = *memory.allocate(4 * shape.input.size() + 1024, Allocation::device);
  std::ranges::copy(shape.input, reinterpret_cast<u32*>(input.data));
  mark_written(input, 0, 4 * shape.input.size());
  const std::array arguments{buffer.address,
                             shape.input_in_buffer ? buffer.address + *shape.input_in_buffer : input.address};
  launch.parameters.resize(sizeof arguments);
  std::memcpy(launch.parameters.data(), &arguments, sizeof arguments);
  const Target target;
  const CaseOptions options{.count_traffic = shape.count_traffic, .instruction_budget = shape.budget};
  Engine engine(shape.engine);
  KernelRun run{.memory = std::vector<u32>(shape.words)};
  for (u32 round = 0; round < shape.launches; ++round)
    run.result = engine.run(launch, {memory, target, options, shape.budget, shape.host_threads});
  run.compiled_bodies = engine.compiled_bodies();
  std::memcpy(run.memory.data(), buffer.data, buffer.size);
  return run;
}

}  // namespace warpgrade::cpu_device
