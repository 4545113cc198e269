// Random programs of accesses and synchronisation. The layered detector must agree with a check of every
// pair.
#include <fmt/format.h>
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

TEST(Races, KnowWhichThreadFilledEachWordOfATile) {
  for (u32 warp = 0; warp < 4; ++warp) {
    for (u32 row = 0; row < 4; ++row) {
      const std::string statements = fmt::format(R"(
        mov.u32 %r8, tile; mad.lo.u32 %r6, %thread, 4, %r8; st.shared.u32 [%r6], %thread;
        shr.u32 %r1, %thread, 5; setp.eq.u32 %p1, %r1, {}; and.b32 %r2, %thread, 31;
        mad.lo.u32 %r7, %r2, 4, %r8; @%p1 st.shared.u32 [%r7+{}], 1000;)",
                                                 warp, 128 * row);
      EXPECT_EQ(run_statements(statements, {.threads = 128}).has(FindingKind::race), warp != row)
          << statements;
    }
  }
}

// A few threads hand two cells on through flags. Each wait spins for a flag that is set earlier in the
// script, so the script alone decides what happens before what, and vector clocks follow that.
class RandomHandovers {
 public:
  RandomHandovers(u32 seed, bool shared) : random_(seed), shared_(shared) {
    for (u32 number = 0; number < actors_.size(); ++number) {
      actors_[number] = {.block = shared ? 0 : below(2), .thread = 32 * below(2) + number};
      actors_[number].now[number] = 1;
      statements_ +=
          fmt::format("setp.eq.u32 %q{0}, %thread, {1}; setp.eq.and.u32 %q{0}, %block, {2}, %q{0};\n", number,
                      actors_[number].thread, actors_[number].block);
    }
    u32 holder = 0;
    for (u32 steps = 2 + below(4); steps > 0; --steps) {
      if (below(4) != 0) access(holder);
      const u32 next = below(actors_.size());
      const bool meets = below(4) == 0;
      if (meets) barrier();
      if (below(meets ? 2 : 12) != 0) hand_over(meets ? below(actors_.size()) : holder, next);
      holder = next;
    }
    access(holder);
  }

  const std::string& statements() const { return statements_; }
  bool has_race() const { return has_race_; }

 private:
  using Clock = std::array<u32, 4>;
  struct Actor {
    u32 block = 0;
    u32 thread = 0;
    Clock now{};
    Clock at_fence{};  // Of any scope.
    Clock at_wide_fence{};
  };
  struct Past {
    u32 actor, time, cell;
    bool writes;
  };

  static void join(Clock& into, const Clock& other) {
    for (std::size_t i = 0; i < into.size(); ++i) into[i] = std::max(into[i], other[i]);
  }
  u32 below(u32 limit) { return random_() % limit; }

  void access(u32 actor) {
    const u32 cell = below(4) == 0 ? 1 : 0;
    // A shadow cell has room for two reads.
    const bool writes = below(2) == 0 || ++reads_[cell] > 2;
    for (const Past& past : past_)
      has_race_ |= past.cell == cell && (writes || past.writes) && past.time > actors_[actor].now[past.actor];
    past_.push_back({actor, actors_[actor].now[actor], cell, writes});
    const std::string place = fmt::format("[{}+{}]", shared_ ? "tile" : "%buffer", 4 * cell);
    const char* space = shared_ ? "shared" : "global";
    statements_ += writes ? fmt::format("@%q{} st.{}.u32 {}, {};\n", actor, space, place, past_.size())
                          : fmt::format("@%q{} ld.{}.u32 %r1, {};\n", actor, space, place);
  }

  void fence(u32 number, bool wide) {
    Actor& actor = actors_[number];
    actor.at_fence = actor.now;
    if (wide) actor.at_wide_fence = actor.now;
    ++actor.now[number];
  }

  void hand_over(u32 from, u32 to) {
    const std::string flag = fmt::format("[%buffer+{}]", 64 + 4 * ++flags_);
    const u32 way = below(8);
    if (way < 7) fence(from, way < 5);
    constexpr std::array fences{"membar.gl", "fence.acq_rel.gpu", "fence.sc.sys",      "",
                                "",          "membar.cta",        "fence.acq_rel.cta", ""};
    if (*fences[way] != '\0') statements_ += fmt::format("@%q{} {};\n", from, fences[way]);
    const char* order = way == 3 || way == 4 ? "release" : "relaxed";
    statements_ += below(2) == 0
                       ? fmt::format("@%q{} st.{}.gpu.global.u32 {}, 1;\n", from, order, flag)
                       : fmt::format("@%q{} atom.{}.gpu.global.exch.b32 %r2, {}, 1;\n", from, order, flag);
    const std::string poll = below(2) == 0 ? "ld.acquire.gpu.global.u32 %r3, " + flag
                                           : "atom.acquire.gpu.global.or.b32 %r3, " + flag + ", 0";
    statements_ += fmt::format(
        "@!%q{0} bra past{1}; spin{1}: {2}; setp.eq.u32 %p1, %r3, 0; @%p1 bra spin{1}; past{1}:\n", to,
        flags_, poll);
    const Actor& giver = actors_[from];
    join(actors_[to].now, giver.block == actors_[to].block ? giver.at_fence : giver.at_wide_fence);
  }

  // After a barrier, any thread of the block may set the flag for a fence that another has made.
  void barrier() {
    if (const u32 way = below(4); way < 2) {
      statements_ += way == 0 ? "membar.gl;" : "membar.cta;";
      for (u32 number = 0; number < actors_.size(); ++number) fence(number, way == 0);
    }
    statements_ += "bar.sync 0;\n";
    const std::array before = actors_;
    for (u32 number = 0; number < actors_.size(); ++number) {
      Actor& actor = actors_[number];
      for (const Actor& other : before) {
        if (other.block != actor.block) continue;
        join(actor.now, other.now);
        join(actor.at_fence, other.at_fence);
        join(actor.at_wide_fence, other.at_wide_fence);
      }
      ++actor.now[number];
    }
  }

  std::mt19937 random_;
  bool shared_;
  std::array<Actor, 4> actors_;
  std::array<u32, 2> reads_{};
  std::vector<Past> past_;
  u32 flags_ = 0;
  bool has_race_ = false;
  std::string statements_ = ".reg .pred %q<4>;";
};

TEST(Races, AgreeWithVectorClocksOnFencesAcquireAndRelease) {
  constexpr u32 programs = 1500;
  u32 racy = 0;
  for (u32 seed = 0; seed < programs; ++seed) {
    const RandomHandovers program(seed, seed % 4 == 0);
    const KernelRun run = run_statements(program.statements(), {.blocks = 2, .words = 64});
    ASSERT_EQ(run.result.fault, Fault::none) << run.findings();
    ASSERT_EQ(run.has(FindingKind::race), program.has_race()) << "seed " << seed << "\n"
                                                              << program.statements() << run.findings();
    racy += program.has_race() ? 1 : 0;
  }
  EXPECT_GT(racy, programs / 6);
  EXPECT_LT(racy, programs * 4 / 5);
}

// Each thread writes its cell and reads another's, over and over. `early` and `late` come between an arrival
// and its wait.
std::string exchange_through_mbarrier(u32 threads, const std::string& early, const std::string& late) {
  const auto meet = [](const std::string& label, const std::string& between) {
    return "mbarrier.arrive.shared.b64 %d1, [tile+2048];" + between + label +
           ": mbarrier.test_wait.shared.b64 %p1, [tile+2048], %d1; @!%p1 bra " + label + ";";
  };
  return fmt::format(R"(
    setp.eq.u32 %p1, %thread, 0; @%p1 mbarrier.init.shared.b64 [tile+2048], {0}; bar.sync 0;
    mov.u32 %r8, tile; mad.lo.u32 %r6, %thread, 4, %r8; sub.u32 %r7, {0}, %thread; mad.lo.u32 %r7, %r7, 4, %r8;
    mov.u32 %r1, %thread; mov.u32 %r2, 0;
    again: st.shared.u32 [%r6], %r1; {1} ld.shared.u32 %r3, [%r7+-4]; mad.lo.u32 %r1, %r3, 3, %r1; add.u32 %r1, %r1, 1; {2}
    add.u32 %r2, %r2, 1; setp.lt.u32 %p2, %r2, 5; @%p2 bra again;
    mad.wide.u32 %d2, %thread, 4, %buffer; st.global.u32 [%d2], %r1;)",
                     threads, meet("full", early), meet("empty", late));
}

TEST(Races, AreJudgedAtAnMbarrierByTheWaitAndNotByTheArrival) {
  for (const u32 threads : {64U, 80U, 256U}) {
    const auto run = [&](const char* early, const char* late, std::optional<u32> compile_after = 0) {
      return run_statements(exchange_through_mbarrier(threads, early, late),
                            {.threads = threads, .engine = {compile_after}});
    };
    EXPECT_EQ(run("", "").findings(), "");
    EXPECT_EQ(run("", "").memory, run("", "", std::nullopt).memory);
    EXPECT_EQ(run("ld.shared.u32 %r4, [%r6];", "").findings(), "");
    EXPECT_TRUE(run("ld.shared.u32 %r4, [%r7+-4];", "").has(FindingKind::race));
    EXPECT_TRUE(run("", "st.shared.u32 [%r6], %r1;").has(FindingKind::race));
    // Only the warp that completes the phase is early, so no other access is in its epoch.
    const std::string last =
        fmt::format("setp.ge.u32 %p3, %thread, {}; @%p3 ld.shared.u32 %r4, [tile];", (threads - 1) / 32 * 32);
    EXPECT_TRUE(run(last.c_str(), "").has(FindingKind::race));
  }
}

}  // namespace
}  // namespace warpgrade::cpu_device
