#pragma once

#include <mutex>
#include <nlohmann/json_fwd.hpp>

#include "common/file_descriptor.hpp"
#include "judge/context/deadline.hpp"
#include "judge/task/array.hpp"
#include "sandbox/process.hpp"

namespace warpgrade::judge {

// How to start the Python that has NumPy.
struct Interpreter {
  std::vector<std::string> command;
  std::string module_path;
  std::string version;  // Of all that could change what it computes.
};

// The other end of grader/warpgrade/oracle_host.py. It is staff code, in a process that no submission shares,
// and it starts at the first question.
class NumpyProcess {
 public:
  NumpyProcess(const Interpreter& interpreter, const Deadline& deadline, std::filesystem::path course)
      : interpreter_(interpreter), deadline_(deadline), course_(std::move(course)) {}

  // Sends the question and `arrays`, and leaves the answer's in their place. Its errors are GraderErrors.
  nlohmann::json ask(nlohmann::json question, Arrays& arrays);
  Arrays read_npz(const std::filesystem::path& file);

 private:
  void start();
  void send(std::string_view bytes);
  std::string receive(std::size_t size);
  [[noreturn]] void fail();

  const Interpreter& interpreter_;
  const Deadline& deadline_;
  std::filesystem::path course_;
  std::string subject_;  // The file that the latest question was about.
  std::mutex mutex_;
  FileDescriptor socket_;
  std::optional<sandbox::Process> process_;
};

}  // namespace warpgrade::judge
