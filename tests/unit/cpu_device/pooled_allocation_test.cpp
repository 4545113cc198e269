// One allocation holds a kernel's output and, after it, the input.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "kernel_run.hpp"

namespace warpgrade::cpu_device {
namespace {

constexpr u32 blocks = 8;
constexpr u32 threads = 64;
constexpr int part_bytes = 4 * blocks * threads;

// Each thread sums a few words from its place in the input, and stores to its place in the output. The last
// block moves those places by some bytes.
KernelRun sum_words(int load_shift, int store_shift, RunShape shape) {
  shape.blocks = blocks;
  shape.threads = threads;
  shape.input_in_buffer = part_bytes;
  return run_statements(fmt::format(R"(
      mad.lo.u32 %r1, %block, {}, %thread; setp.eq.u32 %p2, %block, {};
      selp.b64 %d3, {}, 0, %p2; mad.wide.u32 %d1, %r1, 4, %input; add.s64 %d1, %d1, %d3;
      selp.b64 %d4, {}, 0, %p2; mad.wide.u32 %d2, %r1, 4, %buffer; add.s64 %d2, %d2, %d4;
      mov.u32 %r2, 1; mov.u32 %r3, 0;
      again: ld.global.u32 %r4, [%d1]; add.u32 %r2, %r2, %r4; add.s64 %d1, %d1, 4;
      add.u32 %r3, %r3, 1; setp.lt.u32 %p1, %r3, 8; @%p1 bra again;
      st.global.u32 [%d2], %r2;)",
                                    threads, blocks - 1, load_shift, store_shift),
                        shape);
}

TEST(Races, AreFoundAcrossThePartsOfOneAllocation) {
  constexpr int last_block = part_bytes - 4 * threads;
  for (const RunShape& shape :
       {RunShape{}, RunShape{.host_threads = 2, .launches = 2}, RunShape{.engine = {.compile_after = ~0U}}}) {
    EXPECT_EQ(sum_words(0, 0, shape).findings(), "");
    EXPECT_EQ(sum_words(-last_block, 0, shape).findings(), "");
    EXPECT_EQ(sum_words(0, 4 * part_bytes, shape).findings(), "");
    // One word too far, on either side of the border.
    EXPECT_TRUE(sum_words(-last_block - 4, 0, shape).has(FindingKind::race));
    EXPECT_TRUE(sum_words(0, 4, shape).has(FindingKind::race));
    EXPECT_TRUE(sum_words(-part_bytes - last_block, 0, shape).has(FindingKind::race));
  }
}

}  // namespace
}  // namespace warpgrade::cpu_device
