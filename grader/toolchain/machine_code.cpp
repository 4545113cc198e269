#include "toolchain/machine_code.hpp"

#include <elf.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <span>
#include <vector>

namespace warpgrade::toolchain {
namespace {

// One machine instruction. A load signals one of six scoreboards when it is done, and any instruction may
// first wait for some of them.
struct Sass {
  std::uint64_t low;
  std::uint64_t high;

  unsigned opcode() const { return low & 0xFFF; }
  bool loads_global() const { return opcode() == 0x981 || opcode() == 0x381 || opcode() == 0x980; }
  bool is_barrier() const { return opcode() == 0xB1D; }
  bool branches() const { return opcode() == 0x947; }
  // The upper three bits of an opcode give the kinds of its operands.
  bool is_uniform() const { return (opcode() & 0x1C0) == 0x080; }
  bool is_uniform_multiplication() const { return (opcode() & 0x1FE) == 0x0A4; }
  unsigned signalled_scoreboard() const { return high >> 46 & 7; }  // 7 for none.
  bool awaits(unsigned scoreboard) const { return (high >> 52 & 0x3F & 1U << scoreboard) != 0; }

  // In instructions, from the next one. Zero unless it is a branch.
  std::int64_t jump(int architecture) const {
    if (!branches()) return 0;
    const std::int64_t field = static_cast<std::int64_t>(high << 46 | low >> 34 << 16) >> 16;
    return (architecture < 90 ? field : field * 256 + static_cast<std::int64_t>(low >> 16 & 0xFF)) / 4;
  }
};

// In one iteration, once the loop is under way: a load may be awaited only in the next.
double waits_in(std::span<const Sass> loop) {
  constexpr int counted_iterations = 4;
  std::array<int, 8> done_at{};
  int now = 0;
  int after_first = 0;
  for (int iteration = 0; iteration <= counted_iterations; ++iteration) {
    for (const Sass& instruction : loop) {
      for (unsigned scoreboard = 0; scoreboard < done_at.size(); ++scoreboard) {
        if (instruction.awaits(scoreboard)) now = std::max(now, done_at.at(scoreboard));
      }
      if (instruction.loads_global()) done_at.at(instruction.signalled_scoreboard()) = now + 1;
    }
    if (iteration == 0) after_first = now;
  }
  return static_cast<double>(now - after_first) / counted_iterations;
}

MainLoop describe_loop(std::span<const Sass> loop) {
  const auto count = [&](auto is_wanted) {
    return static_cast<double>(std::ranges::count_if(loop, is_wanted));
  };
  MainLoop described{.loads = count(&Sass::loads_global),
                     .waits = waits_in(loop),
                     .has_barrier = count(&Sass::is_barrier) > 0};
  if (count(&Sass::branches) > 1) return described;
  described.instructions = static_cast<double>(loop.size());
  described.uniform_instructions = count(&Sass::is_uniform);
  described.uniform_multiplications = count(&Sass::is_uniform_multiplication);
  return described;
}

// The main loop is the most deeply nested one that loads, and of those the one with the most loads: the
// others are mostly its remainders.
MainLoop main_loop(std::span<const Sass> code, int architecture) {
  std::vector<std::pair<std::size_t, std::size_t>> loops;
  std::vector<int> depths(code.size() + 1);
  for (std::size_t end = 1; end <= code.size(); ++end) {
    const std::int64_t length = -code[end - 1].jump(architecture);
    if (length <= 1 || static_cast<std::size_t>(length) > end) continue;
    ++depths[loops.emplace_back(end - length, end).first];
    --depths[end];
  }
  std::partial_sum(depths.begin(), depths.end(), depths.begin());
  int deepest = 0;
  for (std::size_t at = 0; at < code.size(); ++at) {
    if (code[at].loads_global()) deepest = std::max(deepest, depths[at]);
  }

  MainLoop main;
  for (const auto& [first, end] : loops) {
    std::vector<Sass> own;
    for (std::size_t at = first; at < end && depths[end - 1] == deepest; ++at) {
      if (depths[at] == deepest) own.push_back(code[at]);
    }
    if (const MainLoop loop = describe_loop(own); loop.loads > main.loads) main = loop;
  }
  return main;
}

std::string_view bytes_at(std::string_view file, std::uint64_t offset, std::uint64_t size) {
  return offset <= file.size() ? file.substr(offset, size) : "";
}

template <class Record>
std::vector<Record> records_at(std::string_view file, std::uint64_t offset, std::uint64_t size) {
  const std::string_view bytes = bytes_at(file, offset, size);
  std::vector<Record> records(bytes.size() / sizeof(Record));
  if (!records.empty()) std::memcpy(records.data(), bytes.data(), records.size() * sizeof(Record));
  return records;
}

}  // namespace

std::map<std::string, MainLoop> main_loops(std::string_view cubin, int architecture) {
  const auto header = records_at<Elf64_Ehdr>(cubin, 0, sizeof(Elf64_Ehdr));
  if (architecture < 80 || architecture > 90 || header.empty()) return {};
  const auto sections =
      records_at<Elf64_Shdr>(cubin, header[0].e_shoff, header[0].e_shnum * sizeof(Elf64_Shdr));
  if (header[0].e_shstrndx >= sections.size()) return {};
  const Elf64_Shdr& names = sections[header[0].e_shstrndx];

  constexpr std::string_view prefix = ".text.";
  std::map<std::string, MainLoop> loops;
  for (const Elf64_Shdr& section : sections) {
    std::string_view name = bytes_at(cubin, names.sh_offset + section.sh_name, names.sh_size);
    name = name.substr(0, name.find('\0'));
    if (!name.starts_with(prefix)) continue;
    loops[std::string(name.substr(prefix.size()))] =
        main_loop(records_at<Sass>(cubin, section.sh_offset, section.sh_size), architecture);
  }
  return loops;
}

}  // namespace warpgrade::toolchain
