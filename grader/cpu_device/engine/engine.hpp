// The way in for running launches: binds each instruction of a kernel to its fastest handler, keeps that
// between launches, and sums the launches of a case into profiles.
// May use: counters, exec, simd.
#pragma once

#include <map>
#include <memory>

#include "cpu_device/exec/attempt.hpp"

namespace warpgrade::cpu_device {

struct EngineOptions {
  // A trace is compiled once warps have reached it this often. Without it, only the general handlers run.
  std::optional<u32> compile_after = 256;
  bool lockstep = true;
};

// Runs launches, and keeps what it has made of each kernel for the next one.
class Engine {
 public:
  explicit Engine(EngineOptions options = {}) : options_(options) {}

  // The kernel must outlive the engine.
  LaunchResult run(const Launch& launch, const LaunchEnvironment& environment);

  // For tests: how many variants of traces with loads, and of loops, have machine code.
  u32 compiled_bodies() const;

 private:
  EngineOptions options_;
  std::map<const Kernel*, std::unique_ptr<Program>> programs_;
};

}  // namespace warpgrade::cpu_device
