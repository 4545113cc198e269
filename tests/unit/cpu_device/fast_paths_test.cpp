// Random programs, run by the general handlers alone and with all fast paths. Nothing may tell the two apart.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "kernel_run.hpp"

namespace warpgrade::cpu_device {
namespace {

constexpr u32 input_words = 4096;

// Values are in %r1 to %r8, %d1 and %d2. A loop counts in %r10 or %d5, and walks with %r11, %r12 and %d4.
class RandomKernel {
 public:
  explicit RandomKernel(u32 seed) : random_(seed) {
    shape = {.blocks = 1 + below(3), .threads = pick<u32>({32, 64, 64, 80, 128}), .words = 1 << 13};
    shape.budget = below(8) == 0 ? 100 + below(4000) : shape.budget;
    shape.count_traffic = below(8) == 0;
    for (u32 word = 0; word < input_words; ++word)
      shape.input.push_back(below(300) == 0 ? ~u32{0} : (random_() & 0x83FF'FFFF) + 0x3E00'0000);
    for (u32 number = 1; number <= 8; ++number)
      add("mad.lo.u32 %r{}, %thread, {}, {};", number, below(1 << 20), random_());
    add("mov.b64 %d1, {{%r1, %r2}}; mov.b64 %d2, {{%r3, %r4}};");
  }

  void add_traces_and_loops() {
    fill_tile();
    for (u32 pieces = 1 + below(3); pieces > 0; --pieces) below(3) == 0 ? add_straight_code() : add_loop();
  }

  // Stores, atomics and copies, with few barriers, so that there are races too.
  void add_transfers() {
    fill_tile();
    for (u32 pieces = 1 + below(5); pieces > 0; --pieces) {
      add("setp.lt.u32 %p2, %thread, {};", pick<u32>({1000, 1000, 1000, 45, 3}));
      below(3) == 0 ? add_copy() : add_access();
      if (below(4) != 0) add("bar.sync 0;");
    }
    add("cp.async.wait_all; bar.sync 0; mov.u32 %r11, tile; mad.lo.u32 %r11, %thread, 16, %r11;");
    add("ld.shared.v4.u32 {{%r5, %r6, %r7, %r8}}, [%r11];");
  }

  // Tiles as students write them: addresses that never change, and a sum that shows the order of the warps.
  void add_tiles() {
    add("mov.u32 %r9, tile; mad.lo.u32 %r13, %thread, 4, %r9; mad.wide.u32 %d4, %thread, 4, %input;");
    add("shr.u32 %r14, %thread, {}; and.b32 %r14, %r14, 7; mov.u32 %r9, tile; mad.lo.u32 %r15, %r14, 8, %r9;",
        below(6));
    add(".reg .b32 %base, %own, %part; mov.u32 %base, tile; and.b32 %part, %thread, {}; mad.lo.u32 %own, "
        "%part, 4, %base;",
        pick<u32>({0, 7, 15}));
    add("mov.u32 %r10, 0; next: ld.global.u32 %r11, [%d4]; st.shared.u32 [%r13], %r11;");
    if (below(8) != 0) add("bar.sync 0;");
    const char* address = pick({"%own", "%own", "%r15"});
    for (u32 loads = 3 + below(6); loads > 0; --loads) {
      add("ld.shared.b32 {}, [{}+{}];", value(), address, 4 * below(below(30) == 0 ? 200 : 16));
      add_arithmetic();
    }
    if (below(3) == 0) add("bra sum; sum: red.global.add.f32 [%buffer+30000], %r11;");
    if (below(8) != 0) add("bar.sync 0;");
    add("add.s64 %d4, %d4, {}; add.u32 %r10, %r10, 1; setp.lt.u32 %p1, %r10, {}; @%p1 bra next;",
        pick<u32>({512, 516, 2048}), 2 + below(9));
  }

  std::string finish() {
    add("mad.lo.u32 %r9, %block, 128, %thread; mad.wide.u32 %d3, %r9, 48, %buffer;");
    add("st.global.v4.u32 [%d3], {{%r1, %r2, %r3, %r4}}; st.global.v4.u32 [%d3+16], {{%r5, %r6, %r7, %r8}};");
    add("st.global.v2.u64 [%d3+32], {{%d1, %d2}};");
    return text_;
  }

  RunShape shape;

 private:
  u32 below(u32 limit) { return random_() % limit; }
  template <class T = const char*>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  std::string value() { return fmt::format("%r{}", 1 + below(8)); }
  std::string operand() { return below(5) == 0 ? std::to_string(below(40)) : value(); }
  std::string wide() { return fmt::format("%d{}", 1 + below(2)); }
  void add(std::string_view format, const auto&... arguments) {
    text_ += fmt::format(".loc 1 {} 0\n{}\n", ++line_, fmt::format(fmt::runtime(format), arguments...));
  }

  // It may leave uninitialised holes, or forget the barrier.
  void fill_tile() {
    add("mov.u32 %r9, %thread; fill: mov.u32 %r11, tile; mad.lo.u32 %r11, %r9, 4, %r11; add.u32 %r12, %r1, "
        "%r9;");
    add("setp.ne.u32 %p2, %r9, {}; @%p2 st.shared.u32 [%r11], %r12;", below(3) == 0 ? below(1024) : 1024);
    add("add.u32 %r9, %r9, {}; setp.lt.u32 %p2, %r9, 1024; @%p2 bra fill;", shape.threads);
    if (below(12) != 0) add("bar.sync 0;");
  }

  void add_arithmetic() {
    switch (below(9)) {
      case 0:
        return add("{} {}, {}, {};",
                   pick({"add.s32", "sub.s32", "mul.lo.s32", "xor.b32", "and.b32", "shl.b32", "shr.s32",
                         "min.u32", "mul.hi.s32"}),
                   value(), value(), operand());
      case 1:
        return add("{} {}, {}, {};", pick({"add.f32", "mul.f32", "sub.f32"}), value(), value(), value());
      case 2:
        return add("{} {}, {}, {};", pick({"add.s64", "sub.s64", "mul.lo.s64", "xor.b64"}), wide(), wide(),
                   wide());
      case 3:
        return add("mad.wide.{} {}, {}, {}, {};", pick({"s32", "u32"}), wide(), value(), operand(), wide());
      case 4: return add("mov.b32 {}, {};", value(), value());
      case 5:
        return add("setp.{} %p2, {}, {}; selp.b32 {}, {}, {}, %p2;", pick({"lt.u32", "ge.s32", "ltu.f32"}),
                   value(), value(), value(), value(), operand());
      default:
        return add("{} {}, {}, {}, {};", pick({"fma.rn.f32", "fma.rn.f32", "mad.lo.s32"}), value(), value(),
                   value(), value());
    }
  }

  // The lanes' offsets, which are multiples of `unit` unless they are misaligned on purpose.
  void place_lanes(const char* into, u32 unit, u32 start) {
    add("shr.u32 %r9, %thread, {}; and.b32 %r9, %r9, {};", pick<u32>({0, 0, 0, 3, 4, 5}),
        pick<u32>({63, 63, 15, 7}));
    add("mad.lo.u32 {}, %r9, {}, {};", into, unit * pick<u32>({1, 1, 1, 2}),
        start + (below(60) == 0 ? 2 : 0));
  }

  void add_load(const char* space, const char* address, u32 bytes) {
    const std::string place = fmt::format("[{}+{}]", address, bytes * below(6));
    if (bytes == 4) add("ld.{}.b32 {}, {};", space, value(), place);
    if (bytes == 8) add("ld.{}.b64 {}, {};", space, wide(), place);
    if (bytes == 16)
      add("ld.{0}.v4.b32 {{%r{1}, %r{2}, %r{3}, %r8}}, {4};", space, 1 + below(2), 3 + below(2), 5 + below(3),
          place);
  }

  // Gives the size of the loads.
  u32 start_walks() {
    const u32 bytes = pick<u32>({4, 4, 4, 8, 16});
    place_lanes("%r11", bytes, 16 * below(64));
    add("mov.u32 %r9, tile; add.u32 %r11, %r11, %r9;");
    place_lanes("%r12", bytes, 16 * (below(6) == 0 ? input_words / 4 - below(150) : 100 + below(400)));
    add("cvt.u64.u32 %d4, %r12; add.s64 %d4, %d4, %input;");
    return bytes;
  }

  void add_body(u32 bytes, u32 length) {
    for (; length > 0; --length) {
      const u32 choice = below(8);
      if (choice == 0) add_load("shared", "%r11", bytes);
      if (choice == 1) add_load("global", "%d4", bytes);
      if (choice == 2) {
        add("cvt.s64.s32 %d6, %r12; add.s64 %d6, %input, %d6;");
        add_load("global", "%d6", bytes);
      }
      if (choice > 2) add_arithmetic();
    }
  }

  void add_straight_code() {
    const u32 bytes = start_walks();
    add("bar.warp.sync -1;");
    add_body(bytes, 3 + below(70));
  }

  void add_loop() {
    const u32 bytes = start_walks();
    // Counters that cross zero or the ends of their range, and lanes that leave at different times.
    const s64 step = pick<s64>({1, 1, 3, -1, -2});
    const s64 start = pick<s64>({0, 0, 100, -20, 0x7FFF'FFF0, 0xFFFF'FFF0});
    const bool is_wide = below(4) == 0;
    const char* counter = is_wide ? "%d5" : "%r10";
    const u32 bits = is_wide ? 64 : 32;
    add("and.b32 %r9, %thread, {}; mad.{}.s32 {}, %r9, {}, {};", pick<u32>({0, 0, 3}),
        is_wide ? "wide" : "lo", counter, step, start);
    const u32 label = ++line_;
    add("loop{}:", label);
    add_body(bytes, 1 + below(14));
    if (below(5) == 0 && !is_wide) add("add.s32 {0}, {0}, %r10;", value());
    const auto stride = [&] { return s64{bytes} * pick<s64>({0, 1, 1, 2, 5, -1}); };
    add("add.s32 %r11, %r11, {}; add.s32 %r12, %r12, {}; add.s64 %d4, %d4, {};", stride(), stride(),
        stride());
    add("add.s{0} {1}, {1}, {2};", bits, counter, step);
    const bool negated = below(2) == 0;
    const char* relation = below(3) == 0           ? (negated ? "eq" : "ne")
                           : (step > 0) != negated ? pick({"lt", "le"})
                                                   : pick({"gt", "ge"});
    add("setp.{}.{}{} %p1, {}, {}; @{}%p1 bra loop{};", relation, pick({"s", "u"}), bits, counter,
        start + step * (4 + below(30)), negated ? "!" : "", label);
    if (!is_wide) add("xor.b32 %r1, %r1, %r10;");
    add("xor.b32 %r2, %r2, %r12;");
    shape.budget = std::min<u64>(shape.budget, 150'000);
  }

  void add_access() {
    const u32 bytes = pick<u32>({1, 2, 4, 4, 4, 8, 16});
    const bool in_tile = below(2) == 0;
    const bool generic = below(3) == 0;
    add("xor.b32 %r9, %thread, {}; mul.wide.u32 %d4, %r9, {};", pick<u32>({0, 0, 0, 1, 33}),
        bytes * pick<u32>({0, 1, 1, 1, 1, 2}));
    if (in_tile)
      add("mov.u64 %d6, tile; add.s64 %d4, %d4, %d6; {}", generic ? "cvta.shared.u64 %d4, %d4;" : "");
    if (!in_tile)
      add("add.s64 %d4, %d4, %buffer; mad.wide.u32 %d4, %block, 4096, %d4; add.s64 %d4, %d4, 20480;");
    const std::string space = generic ? "" : in_tile ? ".shared" : ".global";
    const std::string type = bytes == 16 ? "v4.b32" : fmt::format("{}{}", pick({"u", "s"}), 8 * bytes);
    const std::string data = bytes == 16 ? "{%r1, %r2, %r3, %r4}" : bytes == 8 ? wide() : value();
    const u32 kind = below(bytes == 4 ? 3 : 2);
    if (kind == 0) add("@%p2 ld{}{}.{} {}, [%d4];", pick({"", "", ".volatile"}), space, type, data);
    if (kind == 1) add("@%p2 st{}.{} [%d4], {};", space, type, data);
    if (kind == 2) add("@%p2 atom{}.add.{} {}, [%d4], {};", space, pick({"u32", "f32"}), data, value());
  }

  void add_copy() {
    const u32 bytes = pick<u32>({4, 8, 16});
    start_walks();
    add("and.b64 %d4, %d4, -16; mov.u32 %r11, tile; mad.lo.u32 %r11, %thread, {}, %r11;",
        bytes * pick<u32>({1, 1, 2}));
    add("and.b32 %r9, %thread, {}; mul.lo.u32 %r9, %r9, {};", below(2), below(6) == 0 ? 2 : bytes);
    add("@%p2 cp.async.ca.shared.global [%r11], [%d4], {}{}; cp.async.commit_group;", bytes,
        pick({"", ", %r9"}));
    if (below(4) != 0) add("cp.async.wait_group {};", pick<u32>({0, 0, 1}));
  }

  std::mt19937 random_;
  std::string text_;
  u32 line_ = 0;
};

std::string counts_of(const LaunchCounters& counters) {
  std::string text;
  for (const auto& counts : counters.basic_blocks)
    text += fmt::format("{} {}, ", counts.warps, counts.threads);
  for (const auto& counts : counters.instructions)
    text += fmt::format("{} {}, ", counts.skipped_threads, counts.shared_threads);
  for (const Traffic& traffic : counters.traffic)
    text += fmt::format("{} {}, ", traffic.requests, traffic.sectors);
  return text;
}

void expect_same(const KernelRun& fast, const KernelRun& general) {
  EXPECT_EQ(fast.findings(), general.findings());
  EXPECT_EQ(fast.result.fault, general.result.fault);
  EXPECT_EQ(fast.result.instructions, general.result.instructions);
  if (general.result.fault != Fault::none) return;
  EXPECT_EQ(counts_of(fast.result.counters), counts_of(general.result.counters));
  const auto [ours, theirs] = std::ranges::mismatch(fast.memory, general.memory);
  EXPECT_TRUE(ours == fast.memory.end())
      << fmt::format("word {}: {:x}, not {:x}", ours - fast.memory.begin(), *ours, *theirs);
}

// Gives the run with the fast paths.
KernelRun same_either_way(const std::string& statements, RunShape shape) {
  SCOPED_TRACE(statements);
  const auto run = [&](EngineOptions options) {
    shape.engine = options;
    return run_statements(statements, shape);
  };
  const KernelRun general = run({.compile_after = std::nullopt, .lockstep = false});
  EXPECT_NE(general.result.fault, Fault::unsupported) << general.findings();
  expect_same(run({.compile_after = 0, .lockstep = false}), general);
  KernelRun fast = run({.compile_after = 0});
  // In lockstep, the budget runs out in another place. It is the same one on any processor.
  const bool timed_out = general.result.fault == Fault::timeout;
  expect_same(fast, timed_out ? run({.compile_after = std::nullopt}) : general);
  EXPECT_EQ(fast.result.fault == Fault::none, general.result.fault == Fault::none);
  return fast;
}

// For a longer search, pass --gtest_repeat: each repetition goes on with new seeds.
void try_programs(u32 programs, void (RandomKernel::*add)(), bool compiles) {
  static u32 seed = 0;
  u32 clean = 0;
  u32 compiled = 0;
  for (u32 round = 0; round < programs && !testing::Test::HasFailure(); ++round) {
    SCOPED_TRACE(++seed);
    RandomKernel kernel(seed);
    (kernel.*add)();
    const KernelRun run = same_either_way(kernel.finish(), kernel.shape);
    clean += run.result.findings.empty() ? 1 : 0;
    compiled += run.compiled_bodies != 0 ? 1 : 0;
  }
  EXPECT_GT(clean, programs / 6);
  EXPECT_LT(clean, programs * 5 / 6);
  if (chosen_instruction_set == InstructionSet::portable) {
    EXPECT_EQ(compiled, 0);
  } else if (compiles) {
    EXPECT_GE(compiled, programs / 3);
  }
}

TEST(FastPaths, CompiledTracesAndLoopsChangeNothing) {
  try_programs(300, &RandomKernel::add_traces_and_loops, true);
}

TEST(FastPaths, LockstepChangesNothing) { try_programs(300, &RandomKernel::add_tiles, true); }

TEST(FastPaths, VectorTransfersChangeNothing) { try_programs(300, &RandomKernel::add_transfers, false); }

TEST(FastPaths, AnIndexThatWrapsAroundLeavesItsArray) {
  // The pointer makes up for the size of the index, until that turns negative.
  const KernelRun run = same_either_way(R"(
    add.s64 %d1, %input, -8589934400; mov.u32 %r1, 2147483600; mov.u32 %r2, 0; mov.u32 %r3, 0;
    again: mad.wide.s32 %d2, %r1, 4, %d1; ld.global.u32 %r4, [%d2]; add.u32 %r3, %r3, %r4;
    add.s32 %r1, %r1, 1; add.s32 %r2, %r2, 1; setp.lt.s32 %p1, %r2, 100; @%p1 bra again;)",
                                        {.input = std::vector<u32>(256)});
  EXPECT_EQ(run.result.fault, Fault::illegal_address);
}

TEST(FastPaths, ManyLiveValuesSurviveTheLackOfRegisters) {
  std::string statements =
      ".reg .f32 %f<100>; mad.wide.u32 %d1, %thread, 4, %input; mad.wide.u32 %d2, %thread, 400, %buffer;";
  for (u32 i = 0; i < 100; ++i) statements += fmt::format("ld.global.f32 %f{}, [%d1+{}];", i, 4 * i);
  for (u32 i = 0; i < 900; ++i)
    statements += fmt::format("fma.rn.f32 %f{0}, %f{1}, %f{2}, %f{0};", i % 100, i * 7 % 97, i * 13 % 89);
  for (u32 i = 0; i < 100; ++i) statements += fmt::format("st.global.f32 [%d2+{}], %f{};", 4 * i, i);
  RunShape shape{.blocks = 1, .threads = 128};
  for (u32 word = 0; word < 256; ++word)
    shape.input.push_back(std::bit_cast<u32>(0.0001F * static_cast<float>(word)));
  const KernelRun run = same_either_way(statements, shape);
  EXPECT_EQ(run.findings(), "");
  EXPECT_EQ(run.compiled_bodies != 0, chosen_instruction_set != InstructionSet::portable);
}

}  // namespace
}  // namespace warpgrade::cpu_device
