#include "cpu_device/model/estimate.hpp"

#include <gtest/gtest.h>

#include <vector>

#include "common/grader_error.hpp"
#include "cpu_device/model/advice.hpp"
#include "cpu_device/model/launch_time.hpp"
#include "fixtures.hpp"

namespace warpgrade::testing {
namespace {

const model::Gpu h100 = model::gpu_named("h100");

model::Call call_of(std::uint32_t blocks, std::vector<cpu_device::InstructionProfile> instructions) {
  model::Call call{.launches = {launch_of(blocks)}};
  instructions.push_back(instruction_of("ret", 99, 8));
  call.launches[0].instructions = std::move(instructions);
  return call;
}

double kernel_ms(const model::Call& call) { return model::predict(h100, call).terms.at("kernels"); }

std::string error_of(void (*action)()) try {
  action();
  return "";
} catch (const GraderError& error) {
  return error.what();
}

TEST(Gpu, AnUnknownNameListsTheKnownOnes) {
  EXPECT_EQ(error_of([] { model::gpu_named("h101"); }), "the model knows no GPU \"h101\"; it has h100");
}

TEST(Gpu, ABadDescriptionSaysWhatIsWrong) {
  EXPECT_NE(error_of([] { model::parse_gpu("{"); }).find("\"format\": 1"), std::string::npos);
  EXPECT_NE(error_of([] { model::parse_gpu(R"({"format": 2, "name": "X"})"); }).find("\"format\": 1"),
            std::string::npos);
  EXPECT_EQ(error_of([] { model::parse_gpu(R"({"format": 1, "name": "X", "multiprocessors": "many"})"); }),
            "the description of the X needs a positive number as \"multiprocessors\"");
}

TEST(Occupancy, TheScarcestResourceDecides) {
  auto launch = launch_of(100'000);
  EXPECT_EQ(model::occupancy_of(h100, launch, 32).resident, 8);
  EXPECT_EQ(model::occupancy_of(h100, launch, 33).resident, 6);
  EXPECT_EQ(model::occupancy_of(h100, launch, 255).resident, 1);
  launch.shared_bytes = 96 * 1024;
  EXPECT_EQ(model::occupancy_of(h100, launch, 32).resident, 2);
  EXPECT_EQ(model::occupancy_of(h100, launch, 32).limit, "the kernel's shared memory");
  EXPECT_EQ(model::occupancy_of(h100, launch_of(133), 32).queue, 2);
}

TEST(Estimate, PureArithmeticRunsNearThePeak) {
  const double peak_ms = 132 * 80 * 1e6 / (132 * 4) / 1980e3;
  const double ms = kernel_ms(call_of(132 * 80, {instruction_of("fma.rn.f32", 1, 1'000'000)}));
  EXPECT_GT(ms, peak_ms);
  EXPECT_LT(ms, 1.3 * peak_ms);
  EXPECT_NEAR(kernel_ms(call_of(132 * 80, {instruction_of("fma.rn.f64", 1, 1'000'000)})) / ms, 2, 0.1);
}

TEST(Estimate, StreamingRunsNearTheMemorysBandwidth) {
  const double ms = kernel_ms(call_of(8192, {global_load(1, 1024, 1024 * megabyte)}));
  EXPECT_NEAR(ms / (1024 * megabyte / 3100e6), 1.1, 0.1);
}

TEST(Estimate, TheMachineCodesLoopSetsTheLeastTimeToIssue) {
  constexpr std::uint64_t iterations = 1024;
  model::Call call = call_of(132 * 8, {global_load(1, 8 * iterations, 128 * 1024)});
  const auto ms_with = [&](const toolchain::MainLoop& loop) {
    call.kernels["kernel"] = {.registers = 32, .main_loop = loop};
    return kernel_ms(call);
  };
  const double issue_ms = 8 * 8 * iterations * 200 / 4.0 / 1980e3;
  EXPECT_LT(ms_with({.loads = 1, .instructions = 2}), issue_ms / 2);
  EXPECT_NEAR(ms_with({.loads = 1, .instructions = 200}) / issue_ms, 1.2, 0.2);
  EXPECT_NEAR(ms_with({.loads = 1, .instructions = 101, .uniform_instructions = 100}) / issue_ms, 1.2, 0.2);

  // Loads that run once for each barrier are not those of a loop without one.
  call.launches[0].instructions.insert(call.launches[0].instructions.begin() + 1,
                                       instruction_of("bar.sync", 2, 8 * iterations));
  EXPECT_EQ(ms_with({.loads = 1, .instructions = 200}), ms_with({}));
  EXPECT_GT(ms_with({.loads = 1, .has_barrier = true, .instructions = 200}), ms_with({}));
}

TEST(Estimate, DataThatAllBlocksShareComesFromTheCaches) {
  EXPECT_LT(kernel_ms(call_of(8192, {global_load(1, 1024, 128 * 1024)})),
            kernel_ms(call_of(8192, {global_load(1, 1024, 1024 * megabyte)})) / 3);
}

TEST(Estimate, DataThatExceedsL2IsFetchedAgainForEachPass) {
  const auto dram_bytes = [](std::uint64_t buffer_bytes) {
    // All blocks go over the whole buffer, eight times.
    model::Call repeated = call_of(132, {global_load(1, 8 * buffer_bytes / 128, buffer_bytes)});
    repeated.launches[0].instructions[0].traffic.block_axes = 0;
    return model::launch_time(h100, repeated.launches[0], {}).dram_bytes / static_cast<double>(buffer_bytes);
  };
  EXPECT_LT(dram_bytes(8 * megabyte), 2.1);
  EXPECT_GT(dram_bytes(256 * megabyte), 7.5);
}

TEST(Estimate, AGridThatUnderfillsTheGpuIsNoFasterThanAFullWave) {
  const auto ms = [](std::uint32_t blocks) {
    return kernel_ms(call_of(blocks, {instruction_of("fma.rn.f32", 1, 1'000'000)}));
  };
  EXPECT_DOUBLE_EQ(ms(4), ms(132));
  EXPECT_GT(ms(133), 1.5 * ms(132));
}

TEST(Estimate, SideStreamsCountAndOverlapOnlyWhereThereIsRoom) {
  for (const std::uint32_t blocks : {4, 132 * 80}) {
    model::Call call = call_of(blocks, {instruction_of("fma.rn.f32", 1, 1'000'000)});
    const double alone = kernel_ms(call);
    call.launches[0].stream = 1;
    EXPECT_DOUBLE_EQ(kernel_ms(call), alone);
    call.launches.push_back(call.launches[0]);
    call.launches[1].stream = 2;
    EXPECT_NEAR(kernel_ms(call) / alone, blocks == 4 ? 1 : 2, 0.05);
  }
}

TEST(Estimate, ALongKernelHidesTheLaunchesAfterItUnlessTheHostWaits) {
  model::Call tiny = call_of(1, {instruction_of("fma.rn.f32", 1, 8)});
  tiny.launches[0].launches = 20;
  model::Call call = call_of(132 * 80, {instruction_of("fma.rn.f32", 1, 1'000'000)});
  call.launches.push_back(tiny.launches[0]);
  const auto later_launches_us = [](const model::Call& it) {
    return 1e3 * model::predict(h100, it).terms.at("launches") - h100.first_launch_microseconds;
  };
  EXPECT_NEAR(later_launches_us(tiny), 19 * h100.next_launch_microseconds, 3);
  EXPECT_NEAR(later_launches_us(call), 20 * h100.launch_gap_microseconds, 1e-6);
  call.activity.sites.push_back({.function = "cudaDeviceSynchronize", .calls = 21});
  EXPECT_NEAR(later_launches_us(call), 20 * h100.next_launch_microseconds, 1e-6);
}

TEST(Estimate, ALaunchFindsInL2WhatTheOneBeforeHasLeft) {
  const auto second_to_first = [](std::uint64_t buffer_bytes) {
    model::Call call = call_of(8192, {global_load(1, buffer_bytes / 8192 / 128, buffer_bytes)});
    call.launches.push_back(call.launches[0]);
    const auto conditions = model::conditions_of(h100, call.launches, {});
    return model::launch_time(h100, call.launches[1], conditions[1]).dram_bytes /
           model::launch_time(h100, call.launches[0], conditions[0]).dram_bytes;
  };
  EXPECT_LT(second_to_first(8 * megabyte), 0.05);
  EXPECT_GT(second_to_first(512 * megabyte), 0.95);
}

TEST(Estimate, MoreConflictsAreNeverFaster) {
  double last = 0;
  for (std::uint64_t ways = 1; ways <= 32; ++ways) {
    const double ms =
        kernel_ms(call_of(1000, {shared_load(1, 10'000, ways), instruction_of("fma.rn.f32", 2, 100'000)}));
    EXPECT_GT(ms, last) << ways;
    last = ms;
  }
}

TEST(Advice, TheLargestCostComesFirst) {
  model::Call call =
      call_of(10'000, {shared_load(7, 10'000, 8), shared_load(9, 10'000, 32), shared_load(11, 10, 32)});
  for (const std::uint32_t line : {7, 9, 11})
    call.launches[0].arrays.push_back({cpu_device::Space::shared, line, "tile" + std::to_string(line)});
  const auto findings = model::advise(h100, call);
  ASSERT_EQ(findings.size(), 2);
  EXPECT_EQ(findings[0].where.line, 9);
  EXPECT_EQ(findings[0].severity, Severity::advice);
  EXPECT_NE(findings[0].message.find("reads tile9 with a 32-way bank conflict"), std::string::npos);
  EXPECT_EQ(findings[1].where.line, 7);
}

TEST(Advice, AKernelAtItsLimitGetsNone) {
  EXPECT_TRUE(model::advise(h100, call_of(8192, {global_load(1, 1024, 1024 * megabyte)})).empty());
}

}  // namespace
}  // namespace warpgrade::testing
