#include <gtest/gtest.h>

#include "kernel_run.hpp"

namespace warpgrade::cpu_device {
namespace {

// Long enough for helper threads to start. Leaves the address of the thread's own word in %d1.
constexpr const char* busy_work = R"(
  mov.u32 %r1, 0;
  again: add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 300; @%p1 bra again;
  mad.lo.u32 %r2, %block, 64, %thread; mul.wide.u32 %d1, %r2, 4; add.u64 %d1, %buffer, %d1;
)";

KernelRun same_on_any_thread_count(const std::string& statements, u64 budget = RunShape{}.budget) {
  KernelRun alone = run_statements(busy_work + statements, {.blocks = 300, .budget = budget});
  for (const unsigned threads : {2, 7}) {
    const KernelRun together =
        run_statements(busy_work + statements, {.blocks = 300, .host_threads = threads, .budget = budget});
    EXPECT_EQ(together.findings(), alone.findings());
    EXPECT_EQ(together.result.fault, alone.result.fault);
    EXPECT_EQ(together.result.instructions, alone.result.instructions);
    // After a fault the program can't read its memory any more.
    EXPECT_TRUE(alone.result.fault != Fault::none || together.memory == alone.memory);
  }
  return alone;
}

TEST(Launch, UpdatesInPlaceExactlyOnce) {
  const KernelRun run =
      same_on_any_thread_count("ld.global.u32 %r3, [%d1]; add.u32 %r3, %r3, 5; st.global.u32 [%d1], %r3;");
  EXPECT_EQ(run.findings(), "");
  EXPECT_EQ(std::ranges::count(run.memory, 5), 300 * 64);
}

TEST(Launch, UndoesItsWritesWhenALateRaceRestartsIt) {
  const KernelRun run = same_on_any_thread_count(R"(
    ld.global.u32 %r3, [%d1]; add.u32 %r3, %r3, 5; st.global.u32 [%d1], %r3;
    setp.eq.u32 %p2, %r2, 19000; .loc 1 7 0
    @%p2 ld.global.u32 %r4, [%buffer];)");
  EXPECT_TRUE(run.has(FindingKind::race));
  EXPECT_EQ(std::ranges::count(run.memory, 5), 300 * 64);
}

TEST(Launch, LetsABlockPassValuesThroughGlobalMemory) {
  const KernelRun run = same_on_any_thread_count(R"(
    st.global.u32 [%d1], %r2; bar.sync 0;
    xor.b64 %d2, %d1, 252; ld.global.u32 %r3, [%d2]; bar.sync 0;
    st.global.u32 [%d1], %r3;)");
  EXPECT_EQ(run.findings(), "");
  for (u32 word = 0; word < 300 * 64; ++word) ASSERT_EQ(run.memory[word], word ^ 63);
}

TEST(Launch, AddsFloatsInOneOrder) {
  const KernelRun run =
      same_on_any_thread_count("cvt.rn.f32.u32 %r3, %r2; red.global.add.f32 [%buffer], %r3;");
  EXPECT_NEAR(std::bit_cast<float>(run.memory[0]), 19200.0 * 19199 / 2, 2e5);
}

TEST(Launch, SumsAHistogramOnAnyNumberOfThreads) {
  const KernelRun run = same_on_any_thread_count(
      "rem.u32 %r3, %r2, 7; mad.wide.u32 %d2, %r3, 4, %buffer; atom.global.add.u32 %r4, [%d2], -1;"
      "red.global.add.u32 [%buffer+28], %thread;");
  EXPECT_EQ(run.findings(), "");
  for (u32 bin = 0; bin < 7; ++bin) EXPECT_EQ(-run.memory[bin], (300 * 64 + 6 - bin) / 7);
  EXPECT_EQ(run.memory[7], 300 * 63 * 32);
}

TEST(Launch, DefersNoSumThatSomethingElseTouches) {
  const KernelRun own = same_on_any_thread_count(
      "atom.global.add.u32 %r4, [%d1], 3; ld.global.u32 %r5, [%d1]; atom.global.add.u32 %r6, [%d1], %r5;");
  EXPECT_EQ(own.findings(), "");
  EXPECT_EQ(std::ranges::count(own.memory, 6), 300 * 64);
  const std::string add = "atom.global.add.u32 %r4, [%buffer], 1; setp.eq.u32 %p2, %r2, 19000;";
  EXPECT_TRUE(same_on_any_thread_count(add + "@%p2 ld.global.u32 %r5, [%buffer];").has(FindingKind::race));
  EXPECT_TRUE(
      same_on_any_thread_count("atom.global.add.u32 %r4, [%input], 1;").has(FindingKind::uninitialized_read));
}

TEST(Launch, StartsFromTheShadowLevelsOfItsLastLaunch) {
  // A read and then a write take two attempts, and passing values on takes a third.
  const std::string exchange = R"(
    mad.lo.u32 %r2, %block, 64, %thread; mad.wide.u32 %d1, %r2, 4, %buffer; xor.b64 %d2, %d1, 252;
    ld.global.u32 %r3, [%d2]; bar.sync 0; add.u32 %r3, %r3, %thread; st.global.u32 [%d1], %r3;)";
  EXPECT_EQ(run_statements(exchange, {.blocks = 4}).result.attempts, 3);
  const KernelRun again = run_statements(exchange, {.blocks = 4, .launches = 2});
  EXPECT_EQ(again.result.attempts, 1);
  EXPECT_EQ(again.findings(), "");
  EXPECT_EQ(std::ranges::count(again.memory, 63), 4 * 64);
}

TEST(Launch, AddsUnusualFloatsAsTheGeneralHandlerDoes) {
  // `red` has no vector code. The amounts go from subnormal to NaN, in both signs.
  for (const std::string place : {"global.add.f32 @[%d1]", "shared.add.f32 @[%r5]"}) {
    const auto memory_after = [&](std::string opcode, const char* result) {
      opcode += place;
      return run_statements(R"(
        mov.u32 %r5, tile; mad.lo.u32 %r5, %thread, 4, %r5; st.shared.u32 [%r5], 0;
        mad.wide.u32 %d1, %thread, 4, %buffer; mov.u32 %r1, 0;
        again: mad.lo.u32 %r2, %r1, 0x80280000, 0; mad.lo.u32 %r2, %thread, 0x400000, %r2;)" +
                                opcode.replace(opcode.find('@'), 1, result) + R"(, %r2;
        add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 5; @%p1 bra again;
        ld.shared.u32 %r3, [%r5]; st.global.u32 [%d1+4096], %r3;)",
                            {.threads = 1024})
          .memory;
    };
    const std::vector<u32> sums = memory_after("atom.", "%r3, ");
    EXPECT_EQ(sums, memory_after("red.", ""));
    EXPECT_NE(sums[254] | sums[1024 + 254], 0);
  }
}

TEST(Launch, GivesAnInvalidDoubleOperationTheNanOfAGpu) {
  const KernelRun run = run_statements(R"(
    mov.b64 %d1, 0d7FF0000000000000; sub.f64 %d2, %d1, %d1; st.global.u64 [%buffer], %d2;)",
                                       {.threads = 1});
  EXPECT_EQ(run.memory[1], 0xFFF8'0000);
}

TEST(Launch, MovesSixteenBytesForEachThread) {
  // Two threads in three copy a scattered four of words, reversed. The second load makes a group.
  const KernelRun run = run_statements(R"(
    mov.u32 %r8, tile; mad.lo.u32 %r7, %thread, 16, %r8;
    shl.b32 %r1, %thread, 2; add.u32 %r2, %r1, 1; add.u32 %r3, %r1, 2; add.u32 %r4, %r1, 3;
    st.shared.v4.u32 [%r7], {%r1, %r2, %r3, %r4}; bar.sync 0;
    rem.u32 %r5, %thread, 3; setp.eq.u32 %p1, %r5, 0; @%p1 ret;
    mul.lo.u32 %r5, %thread, 11; rem.u32 %r5, %r5, 63; mad.lo.u32 %r7, %r5, 16, %r8; mad.wide.u32 %d1, %thread, 32, %buffer;
    ld.shared.v4.u32 {%r1, %r2, %r3, %r4}, [%r7]; ld.shared.v4.u32 {%r5, %r6, %r0, %r8}, [%r7+16];
    st.global.v4.u32 [%d1], {%r4, %r3, %r2, %r1}; st.global.v4.u32 [%d1+16], {%r8, %r0, %r6, %r5};)");
  ASSERT_EQ(run.findings(), "");
  for (u32 word = 0; word < 64 * 8; ++word)
    ASSERT_EQ(run.memory[word], word / 8 % 3 == 0 ? 0 : word / 8 * 11 % 63 * 4 + (word % 8 ^ 3)) << word;
}

TEST(Launch, ReportsTheFirstBlockAtFault) {
  const KernelRun run = same_on_any_thread_count(R"(
    setp.ge.u32 %p2, %block, 200; setp.ge.u32 %p3, %block, 250; .loc 1 3 0
    @%p2 ld.global.u32 %r3, [%d1+1000000]; .loc 1 4 0
    @%p3 ld.global.u32 %r3, [%d1+2];)");
  EXPECT_EQ(run.result.fault, Fault::misaligned);
  ASSERT_EQ(run.result.findings.size(), 2);
  EXPECT_EQ(run.result.findings[0].where, (SourceLocation{"kernel.cu", 3}));
  EXPECT_EQ(run.result.findings[0].notes[0].text, "4 bytes, by thread 0 of block 200");
  EXPECT_EQ(run.result.findings[1].notes[0].text, "in thread 0 of block 250");
}

TEST(Launch, CountsItsBudgetInInstructions) {
  const u64 needed = same_on_any_thread_count("").result.instructions;
  EXPECT_EQ(same_on_any_thread_count("", needed).result.fault, Fault::none);
  EXPECT_EQ(same_on_any_thread_count("", needed - 1).result.fault, Fault::timeout);
  EXPECT_EQ(same_on_any_thread_count("forever: bra forever;", 200'000).result.fault, Fault::timeout);
}

TEST(Launch, ChargesForWhatRunsThreadByThread) {
  const auto cost = [](const std::string& statement) {
    return run_statements(statement).result.instructions;
  };
  EXPECT_EQ(cost("sin.approx.f32 %r1, %thread;"),
            cost("add.u32 %r1, %thread, 1;") + u64{2} * RunShape{}.threads);
}

TEST(Launch, EndsAHugeEmptyGridWithinItsBudget) {
  EXPECT_EQ(run_statements("", {.blocks = 0x7FFF'FFFF, .budget = 100'000}).result.fault, Fault::timeout);
}

TEST(Launch, NamesAnInstructionThatItLacksOnlyWhenItIsReached) {
  const std::string statements =
      "setp.eq.u32 %p1, %block, 0; @%p1 bra end; suld.b.1d.v4.b32.trap {%r1,%r2,%r3,%r4}, [%d1]; end:";
  EXPECT_EQ(run_statements(statements).findings(), "");
  const KernelRun run = run_statements(statements, {.blocks = 2});
  EXPECT_EQ(run.result.fault, Fault::unsupported);
  EXPECT_NE(run.findings().find("suld.b.1d.v4.b32.trap"), std::string::npos);
}

TEST(Launch, ChecksOnlyTheUsedPartOfAWidenedLoad) {
  const std::string load = "ld.global.v4.u32 {%r1, %r2, %r3, %r4}, [%buffer];";
  EXPECT_TRUE(run_statements(load, {.words = 3}).has(FindingKind::out_of_bounds));
  const KernelRun run = run_statements("st.global.u32 [%buffer+8], 7; .pragma \"used_bytes_mask 4095\";" +
                                           load + "st.global.u32 [%buffer], %r3;",
                                       {.threads = 1, .words = 3});
  EXPECT_EQ(run.findings(), "");
  EXPECT_EQ(run.memory[0], 7);
}

TEST(Launch, HoldsAtomicsToTheirScope) {
  const std::string add = "atom.global.cta.add.u32 %r1, [%buffer], 1;";
  EXPECT_EQ(run_statements(add).findings(), "");
  EXPECT_TRUE(run_statements(add, {.blocks = 2}).has(FindingKind::race));
}

TEST(Launch, ChecksEveryLoadOfAnUnrolledGroup) {
  for (const int past : {0, 4}) {
    const KernelRun run = run_statements(
        "mul.wide.u32 %d1, %thread, 4; add.u64 %d1, %buffer, %d1; ld.global.u32 %r1, [%d1]; ld.global.u32 "
        "%r2, [%d1+4];"
        ".loc 1 9 0\n ld.global.u32 %r3, [%d1+" +
            std::to_string(256 + past) + "];",
        {.words = 128});
    EXPECT_EQ(run.findings(),
              past == 0 ? ""
                        : "9: out-of-bounds read of element 128 of an allocation of 512 bytes, which has 128 "
                          "elements\n  4 bytes, by thread 63 of block 0\n");
  }
}

}  // namespace
}  // namespace warpgrade::cpu_device
