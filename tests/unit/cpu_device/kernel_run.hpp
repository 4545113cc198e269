#pragma once

#include <algorithm>
#include <cstring>
#include <string>

#include "cpu_device/decode/module.hpp"
#include "cpu_device/exec/launch.hpp"

namespace warpgrade::cpu_device {

struct RunShape {
  u32 blocks = 1;
  u32 threads = 64;
  unsigned host_threads = 1;
  u64 budget = 50'000'000;
  u32 words = 1 << 16;
};

struct KernelRun {
  LaunchResult result;
  std::vector<u32> memory;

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

// Runs PTX statements over a zeroed buffer. They find its address in %buffer, their place in %thread and
// %block, and 4096 bytes of shared memory as `tile`.
inline KernelRun run_statements(const std::string& statements, const RunShape& shape = {}) {
  DeviceMemory memory(1 << 30);
  Module module(R"(.version 8.0 .target sm_80 .address_size 64 .file 1 "/course/kernel.cu"
                   .entry kernel(.param .u64 argument) {
                     .reg .b32 %r<9>, %thread, %block; .reg .b64 %d<4>, %buffer; .reg .pred %p<4>;
                     .shared .align 16 .b8 tile[4096];
                     ld.param.u64 %buffer, [argument]; mov.u32 %thread, %tid.x; mov.u32 %block, %ctaid.x;
                )" + statements +
                    "}",
                "/course", memory);
  Allocation& buffer = *memory.allocate(u64{4} * shape.words, Allocation::variable);
  Launch launch{module.kernel("kernel"), {shape.blocks, 1, 1}, {shape.threads, 1, 1}};
  launch.parameters.resize(sizeof buffer.address);
  std::memcpy(launch.parameters.data(), &buffer.address, sizeof buffer.address);
  const Target target;
  const CaseOptions options{.instruction_budget = shape.budget};
  KernelRun run{run_launch(launch, {memory, target, options, shape.budget, shape.host_threads}),
                std::vector<u32>(shape.words)};
  std::memcpy(run.memory.data(), buffer.data, buffer.size);
  return run;
}

}  // namespace warpgrade::cpu_device
