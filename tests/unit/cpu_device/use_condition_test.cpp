// A thread may be left out of the race check only if the value that it loads can't reach its result.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "kernel_run.hpp"

namespace warpgrade::cpu_device {
namespace {

// A loop that passes a loaded value through selections, guards and branches, and on to its next round.
std::string random_uses(u32 seed) {
  std::mt19937 random(seed);
  const auto below = [&](u32 limit) { return random() % limit; };
  std::string code = ".reg .b32 %v<16>; .reg .pred %q<48>; mov.u32 %r1, 0; mov.u32 %r2, 0; mov.u32 %r3, 0;";
  const bool is_hoisted = below(2) == 0;
  code += is_hoisted ? "ld.shared.u32 %v0, [tile]; again:" : "again: ld.shared.u32 %v0, [tile];";
  const u32 steps = 1 + below(3);
  for (u32 step = 0; step < steps; ++step) {
    const std::array<std::string, 6> tests{"eq.u32 {}, %thread, 0",   "ne.u32 {}, %thread, 0",
                                           "eq.u32 {}, %thread, %r1", "eq.u32 {}, %r1, 1",
                                           "gt.u32 {}, %v0, 50",      "gt.u32 {}, %r3, 50"};
    const auto test = [&](u32 number) {
      return "setp." + fmt::format(fmt::runtime(tests[below(tests.size())]), fmt::format("%q{}", number)) +
             ";";
    };
    const u32 gate = 3 * step;
    if (below(2) == 0) {
      code += test(gate);
    } else {
      code += test(gate + 1);
      code += test(gate + 2);
      code +=
          fmt::format("{}.pred %q{}, %q{}, %q{};", below(2) == 0 ? "and" : "or", gate, gate + 1, gate + 2);
    }
    constexpr std::array uses{"selp.b32 %v{1}, %v{0}, 0, %q{2};",
                              "selp.b32 %v{1}, 0, %v{0}, %q{2};",
                              "selp.b32 %v{1}, %r3, 0, %q{2}; mov.u32 %r3, %v{0};",
                              "mov.u32 %v{1}, 0; @%q{2} add.u32 %v{1}, %v{0}, 1;",
                              "mov.u32 %v{1}, 0; @%q{2} bra past{0}; add.u32 %v{1}, %v{0}, 1; past{0}:",
                              "mov.u32 %v{1}, 0; @!%q{2} bra past{0}; add.u32 %v{1}, %v{0}, 1; past{0}:"};
    code += fmt::format(fmt::runtime(uses[below(uses.size())]), step, step + 1, gate);
  }
  return code +
         fmt::format(
             "mad.lo.u32 %r2, %r2, 3, %v{}; add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, {}; @%p1 bra again;"
             "mad.wide.u32 %d1, %thread, 4, %buffer; st.global.u32 [%d1], %r2;",
             steps, 1 + below(3));
}

TEST(Races, SpareOnlyThreadsThatDropTheLoadedValue) {
  constexpr u32 programs = 400;
  u32 spared = 0;
  for (u32 seed = 0; seed < programs; ++seed) {
    const auto run = [&](u32 value, const char* barrier) {
      return run_statements(fmt::format("setp.eq.u32 %p2, %thread, 0; @%p2 st.shared.u32 [tile], {}; {} {}",
                                        value, barrier, random_uses(seed)),
                            {.words = 64});
    };
    const KernelRun small = run(7, "bar.sync 0;");
    const KernelRun large = run(99, "bar.sync 0;");
    const bool matters = !std::equal(small.memory.begin() + 1, small.memory.end(), large.memory.begin() + 1);
    const bool races = run(7, "").has(FindingKind::race);
    ASSERT_EQ(small.findings(), "");
    ASSERT_TRUE(races || !matters) << "seed " << seed << "\n" << random_uses(seed);
    spared += races ? 0 : 1;
  }
  EXPECT_GT(spared, programs / 10);
  EXPECT_LT(spared, programs * 3 / 4);
}

}  // namespace
}  // namespace warpgrade::cpu_device
