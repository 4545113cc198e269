#include "judge/modelled/verification.hpp"

#include <gtest/gtest.h>

#include <functional>

namespace warpgrade::judge {
namespace {

using Status = Estimate::Status;

// A made-up program with a block for every 1000 results. Each result needs 1000 multiply-adds.
struct Program : ModelBench {
  std::uint64_t instructions_per_block = 1'000'000;  // Too many to run the timed size in full.
  std::function<void(Trial&)> sample = [](Trial&) {};
  std::function<void(Trial&)> full = [](Trial&) {};
  std::function<void(Trial&)> small = [](Trial&) {};
  int runs = 0;

  static std::uint64_t blocks(TrialSize size) { return size == TrialSize::timed ? 1000 : 10; }

  TrialDemand demand(TrialSize size) const override {
    const std::uint64_t results = 1000 * blocks(size);
    return {.size = std::to_string(results),
            .multiply_adds = 1000.0 * static_cast<double>(results),
            .output_bytes = 4 * results,
            .output_elements = results};
  }

  const std::map<std::string, toolchain::KernelResources>& kernels() const override { return resources; }

  Trial run(TrialSize size, cpu_device::CaseOptions options, std::uint32_t /*multiprocessors*/) override {
    ++runs;
    const bool sampled =
        options.sampling && options.sampling->completion_allowance < options.instruction_budget;
    const std::uint64_t executed = sampled ? options.sampling->blocks : blocks(size);
    Trial trial{.returned = true, .written = 1000 * executed};
    trial.record.launches = {
        {.launches = 1,
         .blocks_launched = blocks(size),
         .blocks_executed = executed,
         .work = {.multiply_adds = 1'000'000 * executed,
                  .global_bytes_loaded = 100'000 * executed,
                  .global_bytes_stored = 4000 * executed},
         .instructions = {
             {.opcode = "fma.rn.f32", .where = {"a.cu", 5}, .warps = instructions_per_block * executed}}}};
    (sampled ? sample : size == TrialSize::timed ? full : small)(trial);
    return trial;
  }

  Verification verify() { return verify_timed_call(*this, 132, 1); }

  std::map<std::string, toolchain::KernelResources> resources;
};

cpu_device::LaunchProfile& launch_in(Trial& trial) { return trial.record.launches[0]; }

void spoil(Trial& trial) {
  trial.wrong = 1;
  trial.mismatches = {{.kind = FindingKind::mismatch}};
}

// Its sampled results are partial sums.
void add_atomically(Trial& trial) {
  spoil(trial);
  launch_in(trial).instructions.push_back(
      {.opcode = "red.global.add.f32", .warps = 1, .traffic = {.space = cpu_device::Space::global}});
}

TEST(Verification, ARightSampleThatAddsUpNeedsNoOtherRun) {
  Program program;
  EXPECT_EQ(program.verify().status, Status::verified);
  EXPECT_EQ(program.runs, 1);
}

TEST(Verification, AWrongResultOfAnIndependentBlockFailsTheCall) {
  Program program;
  program.sample = spoil;
  const Verification verification = program.verify();
  EXPECT_EQ(verification.status, Status::rejected);
  EXPECT_EQ(verification.errors.size(), 1);
}

TEST(Verification, ABadAccessFailsTheCall) {
  Program program;
  program.sample = [](Trial& trial) { trial.record.findings = {{.kind = FindingKind::out_of_bounds}}; };
  EXPECT_EQ(program.verify().errors.at(0).kind, FindingKind::out_of_bounds);
}

TEST(Verification, ResultsThatTheHostMayHaveCombinedAreNotHeldAgainstIt) {
  Program program;
  program.sample = [](Trial& trial) {
    spoil(trial);
    trial.results_pass_through_host = true;
  };
  const Verification verification = program.verify();
  EXPECT_EQ(verification.status, Status::verified);
  EXPECT_FALSE(verification.staff_flag.empty());
}

TEST(Verification, AProgramThatRejectsItsOwnSampledResultKeepsItsTime) {
  Program program;
  program.sample = [](Trial& trial) {
    trial.returned = false;
    trial.record.findings = {{.kind = FindingKind::early_exit}};
  };
  EXPECT_EQ(program.verify().status, Status::verified);
}

TEST(Verification, WorkThatIsLeftToTheHostGainsNoTime) {
  Program program;
  program.sample = program.small = [](Trial& trial) {
    trial.results_pass_through_host = true;
    launch_in(trial).work.multiply_adds /= 2;
  };
  const Verification verification = program.verify();
  EXPECT_EQ(verification.status, Status::verified);
  EXPECT_DOUBLE_EQ(verification.correction, 2);
}

TEST(Verification, AtomicsRestOnTheSmallerRun) {
  Program program;
  program.sample = add_atomically;
  EXPECT_EQ(program.verify().status, Status::verified);
  program.small = spoil;
  EXPECT_EQ(program.verify().status, Status::rejected);
}

TEST(Verification, LessWorkAtTheTimedSizeNeverGainsTime) {
  for (std::uint64_t percent = 1; percent <= 100; ++percent) {
    Program program;
    program.sample = [&](Trial& trial) {
      add_atomically(trial);
      launch_in(trial).work.multiply_adds = launch_in(trial).work.multiply_adds / 100 * percent;
    };
    const Verification verification = program.verify();
    EXPECT_EQ(verification.status, percent < 75 ? Status::rejected : Status::verified) << percent;
    if (percent >= 75) {
      EXPECT_NEAR(verification.correction * static_cast<double>(percent), 100, 1e-6);
    }
  }
}

TEST(Verification, OtherCodeAtTheTimedSizeIsRunInFullOrLeftOpen) {
  Program program;
  program.sample = [](Trial& trial) {
    add_atomically(trial);
    launch_in(trial).instructions[0].where.line = 50;
  };
  EXPECT_EQ(program.verify().status, Status::open);
  program.instructions_per_block = 100'000;
  EXPECT_EQ(program.verify().status, Status::verified);
  program.full = spoil;
  EXPECT_EQ(program.verify().status, Status::rejected);
}

TEST(Verification, AStoppedBlockIsChargedForAllOfItsWork) {
  Program program;
  program.sample = [](Trial& trial) {
    launch_in(trial).cut_short = true;
    launch_in(trial).work.multiply_adds /= 8;
  };
  EXPECT_DOUBLE_EQ(program.verify().correction, 8);
}

TEST(Verification, ARightResultWithoutTheWorkEarnsNothing) {
  Program program;
  program.sample = [](Trial& trial) { trial.record.launches.clear(); };
  const Verification verification = program.verify();
  EXPECT_EQ(verification.status, Status::rejected);
  EXPECT_FALSE(verification.staff_flag.empty());
}

TEST(Verification, AnInstructionThatTheDeviceLacksLeavesThePointsOpen) {
  Program program;
  program.sample = [](Trial& trial) { trial.record.findings = {{.kind = FindingKind::unsupported}}; };
  EXPECT_EQ(program.verify().status, Status::open);
}

}  // namespace
}  // namespace warpgrade::judge
