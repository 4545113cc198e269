// What the race checks remember of a large launch is packed, and must come back whole.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <map>
#include <random>

#include "cpu_device/races/block_limits.hpp"
#include "cpu_device/races/packed_log.hpp"
#include "kernel_run.hpp"

namespace warpgrade::cpu_device {
namespace {

constexpr PackedCells::Shape shape{.cells = 1024, .words_per_cell = 3};

void fill(PackedCells& cells, const std::vector<u32>& words) {
  cells.open(shape);
  std::memcpy(cells.data(), words.data(), words.size() * sizeof(u32));
  cells.count_uses(shape.cells);
}

TEST(PackedCells, KeepTheirWordsAndPackOnlyWhatIsRegular) {
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp): the test must repeat.
  for (const u32 one_in : {1, 200, 100'000}) {
    std::vector<u32> words(shape.words());
    for (u32 at = 0; at < words.size(); ++at)
      words[at] = random() % one_in == 0 ? random() : at / 48 * 256 + at % 48;
    PackedCells cells;
    fill(cells, words);
    cells.pack();
    EXPECT_EQ(cells.is_open(), one_in == 1);
    EXPECT_EQ(cells.words(), words);
    cells.open(shape);
    EXPECT_EQ(cells.words(), words);
  }
}

TEST(PackedCells, StayOpenWhenTheyKeepBeingOpenedForLittle) {
  PackedCells cells;
  for (u32 round = 0; round < 10; ++round) {
    fill(cells, std::vector<u32>(shape.words(), round + 1));
    cells.pack();
    ASSERT_FALSE(cells.is_open());
  }
  for (u32 round = 0; round < 10 && !cells.is_open(); ++round) {
    cells.open(shape);
    cells.pack();
  }
  EXPECT_TRUE(cells.is_open());
}

TEST(PackedLog, GivesBackEveryItem) {
  using Item = std::array<u32, 8>;
  const auto item = [](u32 index) { return Item{index, index / 100, index % 7}; };
  PackedLog<Item> log;
  for (u32 index = 1; index < 600'000; ++index) ASSERT_EQ(log.add(item(index)), index);
  for (u32 index = log.size(); index-- > 0;) ASSERT_EQ(log[index], item(index));
}

TEST(BlockLimits, AgreeWithAMap) {
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp): the test must repeat.
  BlockLimits limits;
  std::map<std::pair<u32, u32>, u32> expected;
  for (u32 step = 0; step < 20'000; ++step) {
    const u32 block = random() % 3;
    const u32 place = random() % 70;
    const u32 limit = step / 100 + random() % 40;
    u32& known = expected[{block, place}];
    ASSERT_EQ(limits.at(block, place), known);
    limits.raise(block, place, limit);
    known = std::max(known, limit);
  }
}

// Each thread adds to its own byte. Then the very last reads one from the launch's start, or its own.
TEST(PackedCells, StillShowARaceWithTheStartOfALongLaunch) {
  for (const bool racy : {false, true}) {
    const RunShape large{.blocks = 10'000, .threads = 1024, .host_threads = 3, .words = 2'560'000};
    const KernelRun run = run_statements(fmt::format(R"(
      mad.lo.u32 %r1, %block, 1024, %thread; cvt.u64.u32 %d1, %r1; add.u64 %d1, %buffer, %d1;
      ld.global.u8 %r2, [%d1]; add.u32 %r2, %r2, 1; st.global.u8 [%d1], %r2;
      setp.eq.u32 %p1, %r1, 10239999; .loc 1 7 0
      @%p1 ld.global.u8 %r3, [{}];)",
                                                     racy ? "%buffer+5000" : "%d1"),
                                         large);
    EXPECT_EQ(run.has(FindingKind::race), racy) << run.findings();
    EXPECT_EQ(racy, run.findings().find("thread 904 of block 4") != std::string::npos) << run.findings();
    EXPECT_EQ(std::ranges::count(run.memory, 0x0101'0101), large.words);
  }
}

// One block writes so much that its first histories are packed, and reads it back in another order.
TEST(PackedCells, HoldOneLargeBlockToItsBarriers) {
  for (const char* between : {"bar.sync 0;", ""}) {
    const KernelRun run = run_statements(fmt::format(R"(
      mov.u32 %r1, %thread;
      write: mad.wide.u32 %d1, %r1, 4, %buffer; st.global.u32 [%d1], %r1;
      add.u32 %r1, %r1, 64; setp.lt.u32 %p1, %r1, 262144; @%p1 bra write;
      {} xor.b32 %r1, %thread, 32; mad.wide.u32 %d1, %r1, 4, %buffer; ld.global.u32 %r2, [%d1+4096];)",
                                                     between),
                                         {.words = 262144});
    EXPECT_EQ(run.has(FindingKind::race), *between == 0) << run.findings();
  }
}

}  // namespace
}  // namespace warpgrade::cpu_device
