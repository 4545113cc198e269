// Each vector instruction, for each instruction set that this processor has, against its scalar rule.
#include <gtest/gtest.h>

#include <random>
#include <span>
#include <sstream>

#include "cpu_device/exec/handlers.hpp"
#include "cpu_device/exec/warp.hpp"
#include "cpu_device/isa/numbers.hpp"
#include "vector_tables.hpp"

namespace warpgrade::cpu_device {
namespace {

u32 edgy_word(std::mt19937& random) {
  constexpr auto edges = std::to_array<u32>(
      {0,           0,           1,           2,           31,          32,          33,
       63,          64,          255,         256,         0x7C00,      0x8001,      0x4F00'0000,
       0x4F80'0000, 0x7F80'0000, 0x7FC0'0001, 0x7FF0'0000, 0x477F'F000, 0x3300'0000, 0x387F'E000,
       0x7FFF'FFFF, 0x8000'0000, 0xCF00'0000, 0xFF80'0000, ~0U,         ~0U});
  return random() % 2 == 0 ? edges[random() % edges.size()] : static_cast<u32>(random()) >> random() % 3 * 12;
}

void compare_with_scalar_rule(const simd::Entry& entry, const std::string& opcode, std::mt19937& random) {
  const auto value = [&](u32 i) {
    return Value{.row = static_cast<u16>(2 * i), .wide = (entry.wide_operands >> i & 1) != 0};
  };
  Instruction instruction{.opcode = opcode, .form = parse_form(opcode), .results = {value(0)}};
  Op op{.info = &instruction};
  for (u32 i = 1; i < entry.operands; ++i) instruction.arguments.push_back(value(i));
  for (u32 i = 0; i < entry.operands; ++i) op.places[i] = value(i).row * sizeof(Row);
  ASSERT_TRUE(bind_scalar_instruction(instruction)) << opcode;
  const u64 defined = low_bits(instruction.form.type().bits == 16 ? 16 : 64);

  for (u32 round = 0; round < 40; ++round) {
    std::vector<Row> scalar_rows(10);
    for (Row& row : scalar_rows) std::ranges::generate(row, [&] { return edgy_word(random); });
    std::vector<Row> vector_rows = scalar_rows;
    const Mask active = round % 2 == 0 ? all_lanes : static_cast<Mask>(random());
    Warp scalar{.rows = scalar_rows.data(), .active = active};
    Warp vector{.rows = vector_rows.data(), .active = active};
    instruction.run(scalar, op);
    entry.run(vector, op);
    for (u32 lane = 0; lane < warp_size; ++lane) {
      ASSERT_EQ(vector.read(value(0), lane) & defined, scalar.read(value(0), lane) & defined)
          << opcode << std::hex << " of " << scalar.read(value(1), lane) << ", "
          << scalar.read(value(2), lane);
    }
  }
}

TEST(VectorCode, MatchesTheScalarRules) {
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp): the test must repeat.
  for (const simd::Table* table : usable_tables()) {
    for (const simd::Entry& entry : std::span(table->arithmetic, table->arithmetic_count)) {
      std::istringstream opcodes(entry.opcodes);
      for (std::string opcode; opcodes >> opcode;) compare_with_scalar_rule(entry, opcode, random);
    }
  }
}

}  // namespace
}  // namespace warpgrade::cpu_device
