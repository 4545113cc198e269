// judge/context: what all tasks of one request share, which is the settings, the compiler, the cache, the
// deadline and the GPU. It may use task/, values/, the toolchain and the harness's headers.
#pragma once

#include <atomic>
#include <functional>

#include "judge/context/deadline.hpp"
#include "judge/context/gpu.hpp"
#include "judge/task/assignment.hpp"
#include "judge/values/numpy_process.hpp"
#include "judge/values/oracle.hpp"
#include "toolchain/cache.hpp"
#include "toolchain/toolchain.hpp"

namespace warpgrade::judge {

// What a request chose, for all tasks alike.
struct Settings {
  std::filesystem::path nvcc;
  std::filesystem::path cache;
  Interpreter python;
  std::optional<InstalledGpu> gpu;
  std::optional<InstalledGpu> older_gpu;  // One below the target. It runs solutions for information alone.
  bool gpu_demanded = false;
  std::vector<std::string> notices;
  bool staff = false;
  std::uint64_t seed = 1;
  std::uint64_t secret_seed = 0;  // For all that a student must not be able to predict.
  RuntimeSource runtime = RuntimeSource::automatic;
  bool quick = false;  // Only the small cases, and a sample of the timed size.
  bool reuse = true;
  bool recognise_stubs = true;
  unsigned jobs = 1;
  unsigned threads = 1;
  Deadline deadline;
};

// What the tasks of one request share. Safe to use from several threads.
class GradingContext {
 public:
  GradingContext(Assignment graded, Settings chosen);

  // A fault that the task's solution shows to be the author's is a GraderError.
  toolchain::Build build_submission(const Task& task, const std::filesystem::path& root,
                                    const std::filesystem::path& file) const;
  // The solution, or else that version on a vendor's library. Any fault in it is a GraderError.
  toolchain::Build build_trusted(const Task& task, const std::filesystem::path& vendor = {}) const;
  Oracle load_oracle(const Task& task) const;

  // A fair part of the threads, given the tasks that are at work now.
  unsigned threads() const { return std::max(1U, settings.threads / std::max(1U, tasks_at_work.load())); }
  std::string key() const;

  const Assignment assignment;
  const Settings settings;
  const toolchain::Toolchain compiler;
  const toolchain::Cache results;
  mutable std::atomic<unsigned> tasks_at_work = 0;

 private:
  toolchain::Source source_of(const Task& task, const std::filesystem::path& root,
                              const std::filesystem::path& file) const;

  void throw_if_course_is_at_fault(const Task& task, const toolchain::Build& build) const;

  const toolchain::Toolchain trusted_compiler_;  // Always reuses its builds.
};

}  // namespace warpgrade::judge
