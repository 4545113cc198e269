// Builds a submission into programs for the CPU device and the GPU, with nvcc's own steps in the sandbox, and
// explains what does not compile. Keeps the results in a cache. May use sandbox/ and common/.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "common/finding.hpp"

namespace warpgrade::toolchain {

struct Options {
  std::filesystem::path nvcc;
  std::filesystem::path libraries;  // Holds cuda12/ or cuda13/, with the harness and the stand-in runtime.
  std::filesystem::path cache;
  bool reuse_cached = true;
  int architecture = 80;
  unsigned compile_seconds = 60;  // Of processor time, for one file.
  std::uint64_t compile_memory_bytes = std::uint64_t{3} << 30;
};

// What a program may have beside its first file.
struct Project {
  std::vector<std::filesystem::path> other_files;  // From `root`. nvcc tells their language by their endings.
  std::vector<std::filesystem::path> include_folders;
  std::vector<std::string> nvcc_flags;
};

// What the builder changes after an error, so that the staff's code and a submission's fit together.
struct Amendments {
  // These get another spelling in the submission's files, since the staff's code has them too.
  std::set<std::string> own_names;
  std::set<std::string> own_macros;
  std::set<std::string> needed_macros;   // The submission's, which the staff's code is meant to see.
  std::set<std::string> linked_sources;  // Are compiled by themselves, although an #include names them.
};

// The staff's part of a build.
struct Overlay {
  // By the names under which they lie beside the first file, in place of any that the submission has there.
  std::map<std::string, std::filesystem::path> files;
  std::string driver;  // One of them, which is compiled after the first file.
};

struct Source {
  std::filesystem::path root;     // The submission: the only user files that the compiler may read.
  std::filesystem::path file;     // Relative to `root`.
  std::string prelude;            // Text before the file is included.
  SourceLocation prelude_origin;  // Where the staff wrote its first line.
  std::string postlude;           // Text after it: the harness's call of the task's function.
  std::string signature;          // For hints, when the function is missing or misspelt.
  std::vector<std::string> forbidden_libraries;  // Such as "cublas".
  bool stand_alone = false;                      // Has its own main(), and gets no harness.
  bool harness_calls_main = false;               // In place of the postlude's function.
  Overlay overlay;
  Amendments amendments;
  Project project;
  std::vector<std::string> wrapped_on_cpu;  // Functions for the linker's --wrap.
  std::optional<int> gpu_architecture;      // Also link with the real runtime, for this GPU.
  std::vector<std::string> gpu_link_flags;  // For g++ in that link, such as "-Wl,--wrap=cudaMalloc".
  // Our own code for the GPU alone: it sees the toolkit's real library headers, and gets no `cpu_program`.
  bool uses_vendor_libraries = false;
};

// One iteration of the loop in which a kernel's machine code does most of its loads. All zero if unknown.
struct MainLoop {
  double loads = 0;  // From global memory.
  double waits = 0;  // How often a warp waits for them.
  bool has_barrier = false;
  // These are zero if the loop branches inside, since an iteration may then run only some of it.
  double instructions = 0;
  double uniform_instructions = 0;  // Of those, the ones that compute one value for the whole warp.
  double uniform_multiplications = 0;
};

struct KernelResources {
  int registers = 0;
  int spill_bytes = 0;
  int stack_bytes = 0;
  MainLoop main_loop;
};

using Kernels = std::map<std::string, KernelResources>;  // By mangled name.

struct Build {
  std::vector<Finding> findings;  // `compile` and `forbidden_library`. With an error there is no program.
  std::string diagnostics;        // The compiler's own words, as harmless text.
  std::filesystem::path cpu_program;
  std::filesystem::path gpu_program;
  std::filesystem::path ptx;  // Of the first file, unless it is relocatable.
  std::string source_root;    // `root` as the line information spells it.
  Kernels kernels;            // For the target.
  bool creates_streams = false;
  bool drops_result = false;  // The postlude ignores a value that the function returns.
  // The first error, if it lies in the overlay or in its call. Either side may be at fault.
  std::optional<Note> staff_error;
  // After linking has failed: sources that were left to an #include, which did not bring them in.
  std::set<std::string> unbuilt_sources;
  std::string key;                                 // Digest of everything that went in.
  std::map<std::string, std::string> file_hashes;  // SHA-256 of the submission's files that were read.
  std::map<std::string, std::string> texts;        // Their contents, and those of the overlay's.
  std::set<std::string> staff_files;  // Of the overlay: those whose lines are sure to be the staff's.
};

// Safe to use from several threads. A missing or broken compiler is a GraderError. A CUDA runtime function
// that the stand-in lacks gives an `unsupported` finding and no `cpu_program`.
class Toolchain {
 public:
  explicit Toolchain(const Options& options);
  ~Toolchain();

  std::string version() const;  // Such as "13.0.88".
  Build build(const Source& source) const;
  // The kernels as ptxas assembles them for another GPU. Where it can't, they are as for the target.
  Kernels kernels_on(const Build& build, int architecture) const;
  // Turns each finding's `host_stack` into the innermost line of the submission, unless it names a line
  // already, and its `allocation_stack` into a note; then clears both. A return address must have been moved
  // back into its call.
  void locate(const Build& build, std::vector<Finding>& findings, bool in_gpu_program = false) const;
  // Compiles trusted host code, such as an oracle, into a cached shared library.
  std::filesystem::path build_plugin(const std::filesystem::path& file,
                                     const std::vector<std::filesystem::path>& includes) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace warpgrade::toolchain
