// The CPU device reads PTX from an untrusted process. Whatever the text, it must refuse it or run it, and
// never crash. For a longer search, pass --gtest_repeat: each repetition goes on with new mutations.
#include <gtest/gtest.h>

#include <cstdio>
#include <cstring>
#include <random>

#include "cpu_device/decode/module.hpp"
#include "cpu_device/engine/engine.hpp"

namespace warpgrade::cpu_device {
namespace {

std::string ptx_of_program(const std::string& name) {
  const std::string command = R"("${WARPGRADE_NVCC:-nvcc}" -ccbin "${WARPGRADE_CXX:-g++}")"
                              " -std=c++17 -arch=compute_80 -lineinfo -ptx -o /dev/stdout '" +
                              std::string(WARPGRADE_PROGRAMS) + "/" + name + ".cu'";
  const std::unique_ptr<FILE, int (*)(FILE*)> compiler(popen(command.c_str(), "r"), pclose);
  std::string text;
  for (int c = 0; (c = std::fgetc(compiler.get())) != EOF;) text += static_cast<char>(c);
  return text;
}

// Works on words, and mostly takes its material from close by, so that many mutants get past the parser.
class Mutator {
 public:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  void mutate(std::string& text, std::size_t begin, std::size_t end) {
    const auto anywhere = [&] { return std::min(begin + below(end - begin), text.size() - 1); };
    const auto [start, length] = word_at(text, anywhere());
    const auto [other, other_length] = word_at(text, anywhere());
    const std::size_t line = text.rfind('\n', start) + 1;
    const std::size_t line_length = text.find('\n', start) - line;
    switch (below(8)) {
      case 0: text[start] = static_cast<char>(below(256)); break;
      case 1: text.erase(start, length + below(2)); break;
      case 2: text.erase(line, line_length); break;
      case 3: text.insert(text.rfind('\n', other) + 1, text.substr(line, line_length)); break;
      case 4: text.insert(start, text.substr(other, other_length + 1)); break;
      case 5: text.replace(start, length, awkward_words[below(awkward_words.size())]); break;
      default: text.replace(start, length, text.substr(other, other_length));
    }
  }

 private:
  static constexpr auto awkward_words = std::to_array<std::string_view>(
      {"0",          "-1",    "33",    "65536",  "4294967295", "9223372036854775808",
       "0f7FC00000", "_",     "{",     "}",      "{}",         "[0]",
       "()",         "!",     "\"",    "/*",     "b1",         "b8",
       "b64",        "pred",  "f16x2", "tf32",   "f64",        "v4",
       "shared",     "local", "param", "m8n8k4", "m32n32k256", "m0n0k0",
       "%r1",        "%rd1",  "%p1",   "%tid.x", "call",       "ret",
       "wmma",       "mma",   "cvt"});

  static std::pair<std::size_t, std::size_t> word_at(const std::string& text, std::size_t place) {
    constexpr const char* separators = " \t\n.,;[]{}()+";
    const std::size_t start = std::min(text.find_last_of(separators, place) + 1, text.size() - 1);
    return {start, std::min(text.find_first_of(separators, start), text.size()) - start};
  }

  std::mt19937_64 random_{1};
};

// Gives the number of instructions that ran. Every word of the parameters points into one allocation.
u64 load_and_run(std::string text, const std::string& name) {
  constexpr u64 budget = 3000;
  const std::size_t text_size = text.size();
  DeviceMemory memory(1 << 20);
  Module module(std::move(text), "/", memory);
  const Kernel* kernel = module.kernel(name);
  Allocation* data = memory.allocate(8192, Allocation::device);
  if (kernel == nullptr || data == nullptr) return 0;
  std::memset(data->data, 0, data->size);
  Launch launch{.kernel = kernel,
                .grid = {2, 1, 1},
                .block = {64, 1, 1},
                .dynamic_shared_bytes = 128,
                .parameters = std::vector<std::byte>(kernel->parameter_bytes)};
  for (std::size_t offset = 0; offset + sizeof(u64) <= launch.parameters.size(); offset += sizeof(u64)) {
    std::memcpy(&launch.parameters[offset], &data->address, sizeof(u64));
  }
  const Target target;
  const CaseOptions options{.count_traffic = text_size % 2 == 0, .instruction_budget = budget};
  return Engine({.compile_after = 0}).run(launch, {memory, target, options, budget, 1}).instructions;
}

class PtxFuzz : public testing::TestWithParam<const char*> {};

TEST_P(PtxFuzz, MutantsAreRefusedOrRun) {
  constexpr int mutants = 300;
  static Mutator mutator;
  static std::map<std::string, std::string> compiled;
  std::string& original = compiled[GetParam()];
  if (original.empty()) original = ptx_of_program(GetParam());
  std::vector<ptx::Function> kernels;
  for (const auto& [name, function] : ptx::parse_module(original).functions) {
    if (function.is_kernel) kernels.push_back(function);
  }
  ASSERT_FALSE(kernels.empty());

  int refused = 0;
  int ran = 0;
  for (int round = 0; round < mutants; ++round) {
    const ptx::Function& kernel = kernels[mutator.below(kernels.size())];
    const std::size_t begin = mutator.below(4) == 0 ? 0 : kernel.name.data() - original.data();
    const std::size_t end = kernel.body->data() + kernel.body->size() - original.data();
    std::string text = original;
    for (std::size_t left = 1 + mutator.below(3); left > 0; --left) mutator.mutate(text, begin, end);
    if (mutator.below(20) == 0) text.resize(mutator.below(text.size()));
    try {
      ran += load_and_run(std::move(text), std::string(kernel.name)) > 0 ? 1 : 0;
    } catch (const Unsupported& refusal) {
      EXPECT_STRNE(refusal.what(), "");
      ++refused;
    }
  }
  EXPECT_GT(refused, mutants / 10);
  EXPECT_GT(ran, mutants / 10);
}

INSTANTIATE_TEST_SUITE_P(Programs, PtxFuzz,
                         testing::Values("language", "inline_ptx", "synchronisation", "tensor_cores"),
                         [](const auto& program) { return program.param; });

}  // namespace
}  // namespace warpgrade::cpu_device
