// Random programs of accesses and barriers. The layered detector must agree with a check of every pair.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "kernel_run.hpp"

namespace warpgrade::cpu_device {
namespace {

struct Use {
  u32 block, thread, epoch, warp_epoch;
  Touch touch;
};

class RandomProgram {
 public:
  RandomProgram(u32 seed, bool shared) : random_(seed), shared_(shared), blocks_(shared ? 1 : 1 + below(2)) {
    for (u32 steps = 2 + below(5); steps > 0; --steps) {
      add_access();
      const u32 after = below(4);
      statements_ += after < 2 ? "bar.sync 0;\n" : after == 2 ? "bar.warp.sync -1;\n" : "";
      epoch_ += after < 2 ? 1 : 0;
      warp_epoch_ += after <= 2 ? 1 : 0;
    }
  }

  const std::string& statements() const { return statements_; }
  u32 blocks() const { return blocks_; }

  bool has_race() const {
    for (const auto& [byte, uses] : uses_) {
      for (const Use& a : uses) {
        if (std::ranges::any_of(uses, [&](const Use& b) { return conflict(a, b); })) return true;
      }
    }
    return false;
  }

 private:
  static bool conflict(const Use& a, const Use& b) {
    if (a.touch == b.touch && a.touch != Touch::write) return false;
    if (a.block != b.block) return true;
    return a.thread != b.thread && a.epoch == b.epoch &&
           (a.thread / 32 != b.thread / 32 || a.warp_epoch == b.warp_epoch);
  }

  u32 below(u32 limit) { return random_() % limit; }

  void add_access() {
    const Touch touch =
        std::array{Touch::read, Touch::read, Touch::write, Touch::write, Touch::atomic}[below(5)];
    const u32 bytes = touch == Touch::atomic ? 4 : std::array{2, 4, 4, 4, 8}[below(5)];
    const u32 stride = bytes * std::array{0, 1, 1, 1, 1, 2}[below(6)];
    const u32 flip = std::array{0, 0, 1, 32}[below(4)];
    const u32 start = 512 * below(2);
    const u32 block_stride = below(4) == 0 ? 0 : 2048;
    const u32 threads = std::array{1, 20, 64, 64}[below(4)];
    // No two stores have the same value, in either half.
    statements_ += fmt::format(
        "setp.lt.u32 %p1, %thread, {}; xor.b32 %r1, %thread, {}; mad.lo.u32 %r1, %r1, {}, {}; mad.lo.u32 "
        "%r1, %block, {}, %r1;"
        "mad.lo.u32 %r2, %block, 64, %thread; add.u32 %r2, %r2, {}; mul.lo.u32 %r2, %r2, 0x10001; mov.b64 "
        "%d2, {{%r2, %r2}};"
        "cvt.u64.u32 %d1, %r1; add.u64 %d1, %d1, {};",
        threads, flip, stride, start, block_stride, 1 + 128 * ++accesses_, shared_ ? "tile" : "%buffer");
    const char* space = shared_ ? "shared" : "global";
    const char* value = bytes == 8 ? "%d2" : "%r2";
    if (touch == Touch::read)
      statements_ += fmt::format("@%p1 ld.{}.u{} {}, [%d1];\n", space, 8 * bytes, value);
    if (touch == Touch::write)
      statements_ += fmt::format("@%p1 st.{}.u{} [%d1], {};\n", space, 8 * bytes, value);
    if (touch == Touch::atomic)
      statements_ += fmt::format("@%p1 atom.{}.add.u32 %r3, [%d1], 0x40004000;\n", space);
    for (u32 block = 0; block < blocks_; ++block) {
      for (u32 thread = 0; thread < threads; ++thread) {
        const u32 address = (thread ^ flip) * stride + start + block * block_stride;
        for (u32 byte = 0; byte < bytes; byte += 2)
          uses_[address + byte].push_back({block, thread, epoch_, warp_epoch_, touch});
      }
    }
  }

  std::mt19937 random_;
  bool shared_;
  u32 blocks_;
  u32 epoch_ = 0;
  u32 warp_epoch_ = 0;
  u32 accesses_ = 0;
  std::string statements_;
  std::map<u32, std::vector<Use>> uses_;
};

TEST(Races, AgreeWithACheckOfEveryPair) {
  constexpr u32 programs = 600;
  u32 racy = 0;
  for (u32 seed = 0; seed < programs; ++seed) {
    const RandomProgram program(seed, seed % 2 == 0);
    const KernelRun run = run_statements(program.statements(), {.blocks = program.blocks(), .words = 1024});
    ASSERT_EQ(run.result.fault, Fault::none) << run.findings();
    const bool expected = program.has_race();
    ASSERT_EQ(run.has(FindingKind::race), expected) << "seed " << seed << "\n"
                                                    << program.statements() << run.findings();
    racy += expected ? 1 : 0;
  }
  EXPECT_GT(racy, programs / 5);
  EXPECT_LT(racy, programs * 4 / 5);
}

}  // namespace
}  // namespace warpgrade::cpu_device
