#include "judge/execution/kept_answers.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include "common/sha256.hpp"
#include "judge/values/answer_runs.hpp"

namespace warpgrade::judge {
namespace {

// A quarter of what the cache holds.
constexpr std::size_t most_kept_bytes = 256 << 20;

Matrix output_shape(const Argument& argument, const Inputs& inputs) {
  return matrix_of(argument, inputs.scalars, nullptr);
}

// An oracle that makes inputs may not make the same ones twice.
std::string digest_of(const Inputs& inputs) {
  std::string digest;
  for (const auto& [name, value] : inputs.scalars) digest += fmt::format("{} ", value);
  for (const Memory& buffer : inputs.buffers)
    digest += fmt::format("{} ", std::hash<std::string_view>{}({buffer.as<char>(), buffer.size()}));
  return digest;
}

// An output that the task compares by itself has an empty file.
void write_answers(const Task& task, const Inputs& inputs, const Answers& answers, unsigned threads,
                   const std::filesystem::path& folder) {
  for (std::size_t index = 0; index < task.arguments.size(); ++index) {
    const Argument& argument = task.arguments[index];
    const Answer& answer = answers.by_argument[index];
    if (!argument.is_compared()) continue;
    const Matrix output = output_shape(argument, inputs);
    const std::size_t bytes = answer.product || answer.elements ? packed_bytes(output) : 0;
    const FileDescriptor file(
        ::open((folder / std::to_string(index)).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
    // On a full disk, writing to the mapping would end the judge.
    if (!file || (bytes > 0 && ::posix_fallocate(file.get(), 0, static_cast<off_t>(bytes)) != 0))
      throw GraderError("no room for an answer");
    const Memory packed(bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.get());
    pack_answer(answer, output, ErrorBound(task.tolerance_of(argument), inputs.scalars), threads,
                packed.data());
    if (!answer.ignored.empty()) write_file(folder / fmt::format("{}.ignored", index), answer.ignored);
  }
}

Answers read_answers(const Task& task, const std::filesystem::path& folder) {
  Answers answers;
  for (const Argument& argument : task.arguments) {
    const std::filesystem::path path = folder / std::to_string(answers.by_argument.size());
    Answer& answer = answers.by_argument.emplace_back();
    const std::size_t bytes = argument.is_compared() ? std::filesystem::file_size(path) : 0;
    if (bytes == 0) continue;
    const FileDescriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    answer.packed.emplace(bytes, PROT_READ, MAP_SHARED | MAP_POPULATE, file.get());
    answer.ignored = read_file(path.string() + ".ignored").value_or("");
  }
  return answers;
}

}  // namespace

Answers answers_for(const GradingContext& context, const Oracle& oracle, const Inputs& inputs) {
  const Task& task = oracle.task();
  std::size_t bytes = 0;
  for (const Argument& argument : task.arguments)
    bytes += argument.is_compared() ? packed_bytes(output_shape(argument, inputs)) : 0;
  if (!inputs.answer_slot || bytes > most_kept_bytes) return oracle.answer(inputs);

  const toolchain::Cache& cache = context.results;
  const std::string slot = "slot-" + sha256(fmt::format("{} {} {} {}", task.folder.string(), task.name,
                                                        inputs.answer_slot->name, context.settings.staff));
  const std::string key = "answer-" + sha256(fmt::format("{} {} {} {} {}", context.key(), task.key, slot,
                                                         inputs.answer_slot->seed,
                                                         oracle.prepares_inputs() ? digest_of(inputs) : ""));
  std::optional<Answers> computed;
  try {
    if (const auto entry = cache.find(key)) return read_answers(task, *entry);
    const FileDescriptor lock = cache.lock(slot);
    if (const auto entry = cache.find(key)) return read_answers(task, *entry);
    if (const auto older = cache.recall(slot)) cache.remove(*older);
    cache.remember(slot, key);
    computed = oracle.answer(inputs);
    return read_answers(task, cache.store(key, [&](const std::filesystem::path& folder) {
      write_answers(task, inputs, *computed, context.settings.threads, folder);
    }));
  } catch (const std::runtime_error&) {
    // The cache only saves time. If it was the oracle that failed, it now does so again.
    return computed ? std::move(*computed) : oracle.answer(inputs);
  }
}

}  // namespace warpgrade::judge
