#include "judge/values/numpy_process.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "common/channels.hpp"
#include "sandbox/machine.hpp"
#include "toolchain/text.hpp"
#include "toolchain/toolkit.hpp"

namespace warpgrade::judge {
namespace {

constexpr int oracle_descriptor = 3;
constexpr std::size_t length_digits = 16;
// Only catches an oracle that hangs.
constexpr double longest_answer_seconds = 900;

}  // namespace

void NumpyProcess::start() {
  if (interpreter_.command.empty())
    throw GraderError("the request names no Python, which " + subject_ + " needs");
  auto [our_end, its_end] = connected_sockets(SOCK_STREAM);
  socket_ = std::move(our_end);
  sandbox::Command command = toolchain::trusted_command(interpreter_.command);
  command.descriptors[oracle_descriptor] = its_end.get();
  command.limits.memory_bytes = sandbox::usable_memory();
  // Sums and the order of sets are then the same on every run.
  command.environment.insert({{"PYTHONPATH", interpreter_.module_path},
                              {"PYTHONHASHSEED", "0"},
                              {"PYTHONUTF8", "1"},
                              {"OMP_NUM_THREADS", "1"},
                              {"OPENBLAS_NUM_THREADS", "1"}});
  process_.emplace(command);
}

// Python's last words name the line at which it died.
void NumpyProcess::fail() {
  const sandbox::Outcome outcome = process_->finish_within(std::chrono::seconds(2));
  const std::string words = process_->take_output();
  process_.reset();
  const std::string_view line = toolchain::between(words, subject_ + "\", line ", " ");
  throw GraderError(fmt::format("{}{}{}: Python {}\n{}", subject_, line.empty() ? "" : ":", line,
                                describe(outcome), words));
}

void NumpyProcess::send(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t sent = TEMP_FAILURE_RETRY(::send(socket_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL));
    if (sent <= 0) fail();
    bytes.remove_prefix(sent);
  }
}

std::string NumpyProcess::receive(std::size_t size) {
  std::string bytes(size, '\0');
  const Clock::time_point start = Clock::now();
  for (std::size_t done = 0; done < size;) {
    if (deadline_.has_passed() || seconds_since(start) > longest_answer_seconds) fail();
    pollfd readable{socket_.get(), POLLIN, 0};
    if (::poll(&readable, 1, 100) <= 0) continue;
    const ssize_t received = TEMP_FAILURE_RETRY(::recv(socket_.get(), &bytes[done], size - done, 0));
    if (received <= 0) fail();
    done += received;
  }
  return bytes;
}

nlohmann::json NumpyProcess::ask(nlohmann::json question, Arrays& arrays) try {
  const std::scoped_lock lock(mutex_);
  question["course"] = course_.string();
  subject_ = std::filesystem::path(question.at("file").get<std::string>()).lexically_relative(course_);
  if (!process_) start();
  question["arrays"] = nlohmann::json::array();
  for (const auto& [name, array] : arrays) {
    question["arrays"].push_back({{"name", name},
                                  {"type", facts(array.type).name},
                                  {"shape", array.shape},
                                  {"bytes", array.bytes.size()}});
  }
  const std::string text = question.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  send(fmt::format("{:{}}{}", text.size(), length_digits, text));
  for (const auto& [name, array] : arrays) send(array.bytes);

  arrays.clear();
  nlohmann::json answer = nlohmann::json::parse(receive(std::stoul(receive(length_digits))));
  for (const nlohmann::json& entry : answer.at("arrays")) {
    Array& array = arrays[entry.at("name")];
    array.type =
        std::ranges::find(element_types, entry.at("type").get<std::string>(), &TypeFacts::name)->type;
    entry.at("shape").get_to(array.shape);
    array.bytes = receive(entry.at("bytes"));
    array.ignored = receive(entry.at("ignored"));
  }
  process_->take_output();  // What an oracle prints must not add up to the limit.
  if (answer.contains("error")) throw GraderError(answer["error"].get<std::string>());
  return answer;
} catch (const GraderError&) {
  deadline_.check();
  throw;
}

Arrays NumpyProcess::read_npz(const std::filesystem::path& file) {
  Arrays arrays;
  ask({{"do", "read"}, {"file", file.string()}}, arrays);
  return arrays;
}

}  // namespace warpgrade::judge
