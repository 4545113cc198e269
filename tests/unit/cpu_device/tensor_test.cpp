// The vector code for tensor instructions, against the general handlers and the checks.

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "cpu_device/exec/handlers.hpp"
#include "cpu_device/ir/tensor_plan.hpp"
#include "cpu_device/isa/families.hpp"
#include "cpu_device/isa/fragment.hpp"
#include "cpu_device/isa/numbers.hpp"
#include "kernel_run.hpp"
#include "vector_tables.hpp"

namespace warpgrade::cpu_device {
namespace {

struct ProductForm {
  const char* opcode;
  u16 factor_registers;
  u16 sum_registers;
};

// The factors come first, then C. D has C's registers in reverse.
class Product {
 public:
  explicit Product(const ProductForm& form) : form_(form), instruction_{.form = parse_form(form.opcode)} {
    for (u16 row = 0; row < form.factor_registers + form.sum_registers; ++row)
      instruction_.arguments.push_back({.row = row});
    instruction_.results.assign(instruction_.arguments.rbegin(),
                                instruction_.arguments.rbegin() + form.sum_registers);
    complete_instruction(instruction_);
  }

  // Halves up to `largest` in bits, of both signs.
  std::vector<Row> random_rows(std::mt19937& random, u32 largest) const {
    std::vector<Row> rows(instruction_.arguments.size());
    const auto half = [&] { return random() % (largest + 1) | random() % 2 << 15; };
    for (u32 index = 0; index < rows.size(); ++index) {
      for (u32& word : rows[index]) {
        word = index < form_.factor_registers
                   ? half() | half() << 16
                   : encode_float(decode_float(half(), f16) * decode_float(half(), f16), f32);
      }
    }
    return rows;
  }

  std::vector<u32> sums(const simd::Table* table, std::vector<Row> rows) const {
    Warp warp{.rows = rows.data(), .active = all_lanes};
    const Handler handler = table == nullptr           ? run_matrix_product
                            : instruction_.form.n == 8 ? table->tensor.multiply_8_columns
                                                       : table->tensor.multiply_16_columns;
    handler(warp, {.info = &instruction_});
    std::vector<u32> words;
    for (const Value& result : instruction_.results)
      words.insert(words.end(), rows[result.row].begin(), rows[result.row].end());
    return words;
  }

  std::vector<Row> magnitudes(std::vector<Row> rows) const {
    for (u32 index = 0; index < rows.size(); ++index) {
      for (u32& word : rows[index]) word &= index < form_.factor_registers ? 0x7FFF'7FFF : 0x7FFF'FFFF;
    }
    return rows;
  }

 private:
  ProductForm form_;
  Instruction instruction_;
};

TEST(TensorProduct, HasSinglePrecisionAndTheSameBitsOnEveryProcessor) {
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp): the test must repeat.
  for (const ProductForm form : {ProductForm{"wmma.mma.sync.aligned.row.col.m16n16k16.f32.f32", 16, 8},
                                 ProductForm{"mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32", 6, 4},
                                 ProductForm{"mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32", 3, 4}}) {
    const Product product(form);
    for (u32 round = 0; round < 200; ++round) {
      // Zeros, subnormals, fractions, all finite halves, and then infinities and NaNs too.
      const auto rows =
          product.random_rows(random, std::array<u32, 5>{1, 0x3FF, 0x3C00, 0x7BFF, 0x7DFF}[round % 5]);
      const std::vector<u32> sums = product.sums(usable_tables().front(), rows);
      for (const simd::Table* table : usable_tables())
        ASSERT_EQ(product.sums(table, rows), sums) << form.opcode;
      const std::vector<u32> precise = product.sums(nullptr, rows);
      const std::vector<u32> scales = product.sums(nullptr, product.magnitudes(rows));
      for (std::size_t at = 0; at < sums.size(); ++at) {
        if (sums[at] == precise[at]) continue;
        ASSERT_LE(std::abs(decode_float(sums[at], f32) - decode_float(precise[at], f32)),
                  18 * 0x1p-24 * decode_float(scales[at], f32))
            << form.opcode;
      }
    }
  }
}

TEST(TensorProduct, RoundsSumsOfHalvesToTheSameBitsOnEveryProcessor) {
  if (usable_tables().size() == 1) GTEST_SKIP() << "there is only one instruction set";
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp): the test must repeat.
  const Product product({"wmma.mma.sync.aligned.row.col.m16n16k16.f16.f16", 16, 4});
  for (u32 round = 0; round < 100; ++round) {
    const auto rows = product.random_rows(random, round % 2 == 0 ? 0x4400 : 0x7DFF);
    for (const simd::Table* table : usable_tables())
      ASSERT_EQ(product.sums(table, rows), product.sums(usable_tables().front(), rows));
  }
}

TEST(TensorProduct, OfDoublesMatchesTheGeneralHandler) {
  Instruction instruction{.form = parse_form("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64")};
  for (u16 row = 0; row < 8; row += 2) instruction.arguments.push_back({.row = row, .wide = true});
  instruction.results = {instruction.arguments[3], instruction.arguments[2]};
  complete_instruction(instruction);
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp): the test must repeat.
  for (u32 round = 0; round < 100; ++round) {
    std::vector<Row> rows(8);
    for (u32 index = 0; index < rows.size(); ++index) {
      // Values near one, or any bits at all, which overflow.
      for (u32& word : rows[index])
        word = index % 2 == 0 || round % 2 == 0 ? random() : (random() & 0x803F'FFFF) | 0x3FC0'0000;
    }
    const auto after = [&](Handler handler) {
      std::vector<Row> copy = rows;
      Warp warp{.rows = copy.data(), .active = all_lanes};
      handler(warp, {.info = &instruction});
      return std::vector<std::array<u32, warp_size>>(copy.begin(), copy.end());
    };
    for (const simd::Table* table : usable_tables())
      ASSERT_EQ(after(table->tensor.multiply_doubles), after(run_matrix_product));
  }
}

// Runs `statements` in one warp or more, once each word of the buffer's first 4096 bytes, and of the tile,
// holds two different halves.
KernelRun after_filling(const std::string& statements, u32 threads = 32) {
  return run_statements(R"(
    .reg .b32 %t<8>; mov.u32 %r1, %thread; mov.u32 %r4, tile; mov.u32 %r5, %ntid.x;
    fill: mad.lo.u32 %r2, %r1, 0x20002, 0x10000;
    mad.wide.u32 %d1, %r1, 4, %buffer; st.global.u32 [%d1], %r2;
    mad.lo.u32 %r3, %r1, 4, %r4; st.shared.u32 [%r3], %r2;
    add.u32 %r1, %r1, %r5; setp.lt.u32 %p1, %r1, 1024; @%p1 bra fill;
    bar.sync 0; .loc 1 5 0
    )" + statements,
                        {.threads = threads, .words = 2048});
}

std::string fragment_load(std::string_view form, std::string_view address, int stride) {
  return fmt::format("wmma.load.{}.f16 {{%t0,%t1,%t2,%t3,%t4,%t5,%t6,%t7}}, [{}], {};", form, address,
                     stride);
}

TEST(TensorLoad, PutsEachHalfInItsPlace) {
  const std::string keep =
      "mad.wide.u32 %d1, %thread, 16, %buffer; st.global.v4.u32 [%d1+4096], {%t4,%t1,%t6,%t3};";
  for (const std::string matrix : {"a", "b"}) {
    for (const std::string layout : {"row", "col"}) {
      const std::string opcode = fmt::format("{}.sync.aligned.{}.m16n16k16", matrix, layout);
      const Fragment fragment =
          fragment_of(parse_form("wmma.load." + opcode + ".f16"), matrix == "a" ? Matrix::a : Matrix::b, f16);
      for (const int stride : {0, 24, -16}) {
        const KernelRun run =
            after_filling("cvta.shared.u64 %d2, tile;" + fragment_load(opcode, "%d2+1024", stride) + keep);
        ASSERT_EQ(run.findings(), "");
        for (u32 at = 0; at < fragment.places.size(); ++at) {
          const u32 place = fragment.places[at];
          const u32 expected =
              512 + (layout == "row" ? place / 16 * stride + place % 16 : place % 16 * stride + place / 16);
          ASSERT_EQ(run.memory[1024 + at % 32 * 4 + at / 64] >> at / 32 % 2 * 16 & 0xFFFF, expected)
              << opcode << stride;
        }
      }
    }
  }
}

TEST(TensorLoad, ReachesTheEndOfItsArrayAndNoFurther) {
  const auto from = [](const char* space, const char* address) {
    return after_filling(fragment_load(std::string("a.sync.aligned.row.m16n16k16.") + space, address, 32));
  };
  EXPECT_EQ(from("shared", "%r4+3104").findings(), "");
  EXPECT_TRUE(from("shared", "%r4+3120").has(FindingKind::out_of_bounds));
  EXPECT_TRUE(from("shared", "%r4+-16").has(FindingKind::out_of_bounds));
  EXPECT_TRUE(from("shared", "%r4+8").has(FindingKind::misaligned));
  EXPECT_TRUE(from("shared", "%r3").has(FindingKind::barrier_divergence));
  for (const int start : {3744, 3760}) {
    const KernelRun run = after_filling(
        fmt::format("wmma.load.b.sync.aligned.row.m8n8k4.shared.f64 {{%d2}}, [%r4+{}], 12;", start));
    EXPECT_EQ(run.has(FindingKind::out_of_bounds), start > 3744);
  }
  EXPECT_EQ(from("global", "%buffer+7200").findings(), "");
  EXPECT_TRUE(from("global", "%buffer+7216").has(FindingKind::out_of_bounds));
}

TEST(TensorLoad, WaitsForItsWholeWarpAndFailsWithout) {
  const std::string load = fragment_load("a.sync.aligned.row.m16n16k16.shared", "%r4", 16);
  const std::string split = "setp.lt.u32 %p2, %thread, 7;";
  const std::string twice = load + load + "st.global.u32 [%d1+4096], %t0;";
  EXPECT_EQ(after_filling(split + "@%p2 bra late; meet: " + twice + "ret; late: nanosleep.u32 1; bra meet;")
                .findings(),
            "");
  for (const KernelRun& run : {after_filling(twice, 48), after_filling(split + "@%p2 ret;" + twice),
                               after_filling(split + "@%p2 " + twice),
                               after_filling(split + "@%p2 bra wait;" + twice + "wait: bar.sync 0;")}) {
    ASSERT_EQ(run.result.findings.size(), 1) << run.findings();
    EXPECT_TRUE(run.has(FindingKind::barrier_divergence));
    EXPECT_EQ(run.result.fault, Fault::trap);
  }
}

TEST(TensorLoad, IsHeldToBarriers) {
  const std::string overwrite = ".loc 1 6 0\n setp.eq.u32 %p2, %thread, 63; @%p2 st.shared.u32 [%r4+508], 7;";
  for (const std::string& load :
       {fragment_load("b.sync.aligned.row.m16n16k16.shared", "%r4", 16),
        std::string("mad.lo.u32 %r3, %laneid, 16, %r4; ldmatrix.sync.aligned.m8n8.x4.shared.b16 "
                    "{%t0,%t1,%t2,%t3}, [%r3];")}) {
    EXPECT_TRUE(after_filling(fmt::format("{}{}", load, overwrite), 64).has(FindingKind::race));
    EXPECT_EQ(after_filling(fmt::format("{} bar.sync 0; {}", load, overwrite), 64).findings(), "");
  }
}

TEST(TensorLoad, NoticesWhatWasNeverWritten) {
  const std::string start = ".reg .b32 %t<8>; mov.u32 %r4, tile;";
  for (const std::string& load :
       {fragment_load("a.sync.aligned.col.m16n16k16.shared", "%r4", 16),
        std::string("ldmatrix.sync.aligned.m8n8.x1.trans.shared.b16 {%t0}, [%r4];")}) {
    EXPECT_TRUE(run_statements(start + load, {.threads = 32}).has(FindingKind::uninitialized_read));
  }
}

}  // namespace
}  // namespace warpgrade::cpu_device
