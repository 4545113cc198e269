// Each vector instruction, as a handler and compiled, for each instruction set that this processor has,
// against its scalar rule.
#include <gtest/gtest.h>

#include <random>
#include <span>

#include "cpu_device/exec/handlers.hpp"
#include "cpu_device/isa/families.hpp"
#include "cpu_device/isa/numbers.hpp"
#include "cpu_device/jit/generator.hpp"
#include "cpu_device/jit/translation.hpp"
#include "cpu_device/simd/selection.hpp"
#include "vector_tables.hpp"

namespace warpgrade::cpu_device {
namespace {

u32 edgy_word(std::mt19937& random) {
  constexpr auto edges = std::to_array<u32>(
      {0,           0,           1,           2,           31,          32,          33,
       63,          64,          255,         256,         0x7C00,      0x8001,      0x4F00'0000,
       0x4F80'0000, 0x7F80'0000, 0x7FC0'0001, 0x7FF0'0000, 0x477F'F000, 0x3300'0000, 0x387F'E000,
       0x7FFF'FFFF, 0x8000'0000, 0xCF00'0000, 0xFF80'0000, ~0U,         ~0U});
  const auto bits = static_cast<u32>(random());
  switch (random() % 6) {
    case 0: return bits >> random() % 3 * 12;
    case 1: return (bits & 0x87FF'FFFF) + 0x3C00'0000;  // A float of ordinary size.
    case 2: return (bits & 0x9F1F'9F1F) + 0x3000'3000;  // Two such halves or bfloats.
    case 3: return bits & ~u32{0} << random() % 24;     // Few digits, which make ties.
    default: return edges[bits % edges.size()];
  }
}

// One instruction, as a kernel of its own with the result in row 0.
Kernel kernel_of(const Signature& signature, std::string_view form) {
  const auto value = [&](u32 i) {
    return Value{.id = i, .row = static_cast<u16>(2 * i), .wide = (signature.wide_operands >> i & 1) != 0};
  };
  Kernel kernel{.instructions = {{.text = form, .form = parse_form(form), .results = {value(0)}}},
                .live_until = {0}};
  for (u32 i = 1; i < signature.operands; ++i) kernel.instructions[0].arguments.push_back(value(i));
  complete_instruction(kernel.instructions[0]);
  return kernel;
}

void compare_with_scalar_rule(const Instruction& instruction, bool takes_any_lanes, auto run) {
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp): the test must repeat.
  const Op op = general_op(instruction);
  const Form& form = instruction.form;
  const u64 defined = low_bits(form.type().bytes() == 2 && !form.has("wide") ? 16 : 64);
  for (u32 round = 0; round < 60; ++round) {
    std::vector<Row> scalar_rows(10);
    for (Row& row : scalar_rows) std::ranges::generate(row, [&] { return edgy_word(random); });
    std::vector<Row> vector_rows = scalar_rows;
    const Mask active = round % 2 == 0 || !takes_any_lanes ? all_lanes : static_cast<Mask>(random());
    Warp scalar{.rows = scalar_rows.data(), .active = active};
    Warp vector{.rows = vector_rows.data(), .active = active};
    op.run(scalar, op);
    run(vector, op);
    const Value result = instruction.results[0];
    for (u32 lane = 0; lane < warp_size; ++lane) {
      ASSERT_EQ(vector.read(result, lane) & defined, scalar.read(result, lane) & defined)
          << instruction.text << std::hex << " of " << scalar.read(instruction.arguments[0], lane) << ", "
          << scalar.rows[4][lane] << ", " << scalar.rows[6][lane];
    }
  }
}

TEST(VectorCode, RoundsTheStepOfExpfDownwards) {
  const Kernel kernel = kernel_of({"", 4, 0}, "fma.rm.f32");
  const Op op = general_op(kernel.instructions[0]);
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp): the test must repeat.
  for (u32 round = 0; round < 300; ++round) {
    std::vector<Row> rows(8);
    for (u32& word : rows[2])
      word = std::bit_cast<u32>(static_cast<float>(random() % (round * round + 2)) /
                                static_cast<float>(round * round + 1));
    rows[4].fill(std::bit_cast<u32>(round % 2 == 0 ? 252.0F : -252.0F));
    rows[6].fill(std::bit_cast<u32>(round % 3 == 0 ? 600.0F : 12582913.0F));
    Warp warp{.rows = rows.data(), .active = all_lanes};
    op.run(warp, op);
    const Row expected = std::exchange(rows[0], {});
    simd::handler_for(kernel.instructions[0])(warp, op);
    ASSERT_EQ(rows[0], expected);
  }
}

TEST(VectorCode, MatchesTheScalarRules) {
  u32 compiled_forms = 0;
  for (const InstructionSet set : usable_sets()) {
    for (const simd::Entry& entry : simd::table_for(set).arithmetic) {
      for_each_word(entry.signature.forms, ' ', [&](std::string_view form) {
        const Kernel kernel = kernel_of(entry.signature, form);
        compare_with_scalar_rule(kernel.instructions[0], true, entry.run);
        const jit::Trace trace = jit::trace_from(kernel, 0, 1, false);
        if (trace.end == 0 || set == InstructionSet::portable) return;
        const jit::Code code = jit::generate(jit::body_of(kernel, trace, 0), set);
        compare_with_scalar_rule(kernel.instructions[0], false, [&](Warp& warp, const Op& /*op*/) {
          code.as<jit::Code::OnWarps>()(warp.rows, 0, 1);
        });
        ++compiled_forms;
      });
    }
  }
  EXPECT_GE(compiled_forms, 100 * (usable_sets().size() - 1));
}

}  // namespace
}  // namespace warpgrade::cpu_device
