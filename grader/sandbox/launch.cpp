#include "sandbox/launch.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <link.h>
#include <spawn.h>

#include <csignal>

#include "common/file_descriptor.hpp"
#include "common/files.hpp"
#include "common/grader_error.hpp"
#include "sandbox/machine.hpp"
#include "sandbox/protocol.hpp"

namespace warpgrade::sandbox {
namespace fs = std::filesystem;
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

// Owns what posix_spawn needs to start the warden.
class Spawn {
 public:
  Spawn() : arguments_{fs::read_symlink("/proc/self/exe").replace_filename("warpgrade-warden"), "run"} {}

  void option(std::string_view name, const std::string& value) {
    arguments_.push_back(fmt::format("--{}={}", name, value));
  }
  void option(std::string_view name, std::uint64_t value) { option(name, std::to_string(value)); }

  void variable(const std::string& name, const std::string& value) {
    environment_.push_back(fmt::format("{}{}={}", protocol::variable_prefix, name, value));
  }

  void pass(int target, int source) {
    // Copied above every target, so that filling one slot never overwrites another's source.
    constexpr int above_targets = 300;
    passed_[target] = FileDescriptor(::fcntl(source, F_DUPFD_CLOEXEC, above_targets));
    if (!passed_[target]) throw_system_error("pass a descriptor to a confined program");
  }
  void pass(int target, const fs::path& file, int flags) {
    const FileDescriptor opened(::open(file.c_str(), flags | O_CLOEXEC));
    if (!opened) throw_system_error("open " + file.string());
    pass(target, opened.get());
  }

  // Returns the descriptor's number. The first call must be for the program.
  int pass_path(const fs::path& path) {
    pass(next_path_descriptor_, path, O_PATH);
    option("opened", fs::absolute(path));
    return next_path_descriptor_++;
  }

  pid_t start(const std::vector<std::string>& program_arguments) {
    for (const auto& [target, source] : passed_) option("keep", static_cast<std::uint64_t>(target));
    arguments_.emplace_back("--");
    arguments_.insert(arguments_.end(), program_arguments.begin(), program_arguments.end());
    for (char** ours = environ; *ours != nullptr; ++ours) environment_.emplace_back(*ours);
    const std::vector<char*> arguments = pointers_to(arguments_);
    const std::vector<char*> environment = pointers_to(environment_);

    posix_spawn_file_actions_t actions{};
    ::posix_spawn_file_actions_init(&actions);
    for (const auto& [target, source] : passed_) {
      ::posix_spawn_file_actions_adddup2(&actions, source.get(), target);
    }
    // In a session of its own, the warden survives what kills our process group, and cleans up.
    posix_spawnattr_t attributes{};
    ::posix_spawnattr_init(&attributes);
    sigset_t signals{};
    ::posix_spawnattr_setsigmask(&attributes, &signals);
    ::sigfillset(&signals);
    ::posix_spawnattr_setsigdefault(&attributes, &signals);
    ::posix_spawnattr_setflags(&attributes,
                               POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
    pid_t warden = 0;
    const int error =
        ::posix_spawn(&warden, arguments[0], &actions, &attributes, arguments.data(), environment.data());
    ::posix_spawnattr_destroy(&attributes);
    ::posix_spawn_file_actions_destroy(&actions);
    errno = error;
    if (error != 0) throw_system_error("start " + arguments_[0]);
    return warden;
  }

 private:
  std::vector<std::string> arguments_;
  std::vector<std::string> environment_;
  std::map<int, FileDescriptor> passed_;
  int next_path_descriptor_ = protocol::program_descriptor;
};

// Our other programs need the shared libraries that we do, and those may lie in a private prefix.
std::vector<fs::path> private_libraries() {
  std::vector<fs::path> libraries;
  ::dl_iterate_phdr(
      [](dl_phdr_info* loaded, std::size_t, void* found) {
        const fs::path file = loaded->dlpi_name;
        if (file.is_absolute() && file.filename().string().starts_with("lib") && !is_system_path(file)) {
          static_cast<std::vector<fs::path>*>(found)->push_back(file);
        }
        return 0;
      },
      &libraries);
  return libraries;
}

void add_default_environment(Command& command, const fs::path& scratch) {
  std::string library_path = scratch / ".lib";
  for (const fs::path& library : private_libraries()) command.links[".lib" / library.filename()] = library;
  if (command.gpu) {
    // These say which GPU is ours and where a container keeps its driver.
    for (const char* name : {"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER"}) {
      if (const char* value = ::secure_getenv(name)) command.environment.emplace(name, value);
    }
    if (const char* ours = ::secure_getenv("LD_LIBRARY_PATH")) library_path += fmt::format(":{}", ours);
    command.environment.emplace("CUDA_CACHE_DISABLE", "1");
  }
  command.environment.insert({{"PATH", "/usr/bin:/bin"},
                              {"HOME", scratch},
                              {"TMPDIR", scratch},
                              {"LC_ALL", "C"},
                              {"LD_LIBRARY_PATH", library_path}});
}

// Another user can run the program through its descriptor wherever it lies, if its own mode allows.
fs::path runnable_by_anyone(const fs::path& program, const fs::path& scratch) {
  constexpr fs::perms needed = fs::perms::others_read | fs::perms::others_exec;
  if (::geteuid() != 0 || (fs::status(program).permissions() & needed) == needed) return program;
  fs::copy_file(program, scratch / ".program");
  return scratch / ".program";
}

}  // namespace

pid_t launch_warden(Command command, const fs::path& scratch, int output, int control) try {
  const fs::path program = find_program(command.arguments.at(0));
  if (program.empty()) throw GraderError("cannot find the program " + command.arguments[0]);
  add_default_environment(command, scratch);

  Spawn spawn;
  spawn.pass(STDIN_FILENO, "/dev/null", O_RDONLY);
  spawn.pass(STDOUT_FILENO, output);
  spawn.pass(STDERR_FILENO, output);
  for (const auto& [target, source] : command.descriptors) spawn.pass(target, source);
  spawn.pass(protocol::control_descriptor, control);
  spawn.pass_path(runnable_by_anyone(program, scratch));
  spawn.option("read", program);

  for (const auto& [name, bytes] : command.files) {
    fs::create_directories((scratch / name).parent_path());
    write_file(scratch / name, bytes);
  }
  // A path through a descriptor skips the folders above its target, and so their permissions.
  for (const auto& [name, target] : command.links) {
    spawn.option("read", target);
    fs::create_directories((scratch / name).parent_path());
    fs::create_symlink(fmt::format("/proc/self/fd/{}", spawn.pass_path(target)), scratch / name);
  }

  for (const fs::path& path : command.readable) spawn.option("read", path);
  for (const fs::path& path : command.writable) spawn.option("write", path);
  for (const auto& [name, value] : command.environment) spawn.variable(name, value);
  spawn.option("scratch", scratch);
  spawn.option("directory", command.directory.empty() ? scratch : command.directory);
  spawn.option("memory", std::min(command.limits.memory_bytes, usable_memory()));
  spawn.option("disk", command.limits.file_bytes);
  spawn.option("processes", command.limits.processes);
  spawn.option("threads", command.limits.threads);
  spawn.option("cpu", command.limits.cpu_seconds);
  if (command.gpu) spawn.option("gpu", 1);
  if (command.as_caller) spawn.option("as-caller", 1);
  if (command.guards_signals) spawn.option("guard-signals", 1);
  return spawn.start(command.arguments);
} catch (const fs::filesystem_error& error) {
  throw GraderError(error.what());
}

}  // namespace warpgrade::sandbox
