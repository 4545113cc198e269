#pragma once

#include "cpu_device/jit/compiler.hpp"
#include "cpu_device/jit/graph.hpp"

// The graphs of the functions that CompiledTrace describes.
namespace warpgrade::cpu_device::jit {

Graph probe_of(const Kernel& kernel, const Trace& trace);
Graph body_of(const Kernel& kernel, const Trace& trace, Patterns patterns);
Graph dry_run_of(const Kernel& kernel, const Trace& trace, Patterns patterns);
Graph inductions_of(const Kernel& kernel, const Trace& trace);

}  // namespace warpgrade::cpu_device::jit
