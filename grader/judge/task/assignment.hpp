#pragma once

#include <set>

#include "cpu_device/client/case.hpp"
#include "judge/task/table.hpp"
#include "judge/task/task.hpp"

namespace warpgrade::judge {

enum class RuntimeSource { automatic, model, gpu, none };

inline const std::vector<std::string> runtime_source_names{"auto", "model", "gpu", "none"};

struct Assignment {
  std::string title;
  std::vector<Task> tasks;
  cpu_device::Target target;
  std::vector<std::string> forbidden_libraries;
  std::set<FindingKind> advice;  // For the tasks that have no list of their own.
  RuntimeSource runtime_source = RuntimeSource::automatic;
  std::string modelled_gpu;
  double host_seconds = 0;
  unsigned compile_seconds = 0;
  std::uint64_t host_memory_bytes = 0;
  double container_mib = 0;  // What Gradescope is set to give.
  double container_seconds = 0;

  bool leaves_to_gpu(const Task& task, const Timed& timed) const {
    return runtime_source == RuntimeSource::gpu && task.is_too_large_for_cpu(timed.at.scalars);
  }
  // Throws BadInput if there is none of that name.
  const Task& task(const std::string& name) const;
};

// Reads a request's "assignment". Throws BadInput with every mistake in its files.
Assignment read_assignment(const nlohmann::json& files);

// Of assignment.toml, only what holds for any program: the target and the general rules.
Assignment read_target_and_rules(const nlohmann::json& settings);

}  // namespace warpgrade::judge
