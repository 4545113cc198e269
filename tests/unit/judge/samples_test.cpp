#include "judge/runtime/samples.hpp"

#include <gtest/gtest.h>

namespace warpgrade::judge {
namespace {

// Calls that really take `ms`, with a jitter of that share either way.
Series calls_of(double ms, std::size_t count, double jitter = 0) {
  Series series;
  for (std::size_t index = 0; index < count; ++index) {
    const double time = ms * (1 + jitter * (static_cast<double>(index % 3) - 1));
    series.push_back({.reported = time, .probe = 0.01, .call = time + 0.2, .cycle = time + 1.5});
  }
  return series;
}

TEST(Sampling, StopsAtTheFloorWhenSteadyAndLaterWhenNot) {
  EXPECT_FALSE(is_enough(calls_of(1, 6), calls_of(1, 6), 0.1));
  EXPECT_TRUE(is_enough(calls_of(1, 7), calls_of(1, 7), 0.1));
  EXPECT_FALSE(is_enough(calls_of(1, 7), calls_of(1, 7, 0.05), 0.1));
  EXPECT_TRUE(is_enough(calls_of(1, 25, 0.05), calls_of(1, 25), 0.1));
}

TEST(Sampling, GivesASlowProgramFewSamples) {
  EXPECT_FALSE(is_enough(calls_of(400, 2), {}, 1.2));
  EXPECT_TRUE(is_enough(calls_of(400, 3), {}, 1.6));
  EXPECT_FALSE(is_enough({}, {}, 4));
  EXPECT_TRUE(is_enough(calls_of(2000, 1), {}, 4));
}

TEST(Sampling, DoesNotChargeAProgramForStalls) {
  EXPECT_DOUBLE_EQ(unavoidable_seconds({{.cycle = 900}, {.cycle = 25}, {.cycle = 400}}), 0.1);
}

TEST(Sampling, BlamesABusyOrThrottledGpuAndNotASlowProgram) {
  EXPECT_EQ(disturbance(calls_of(50, 7, 0.5), calls_of(1, 7), 1.0), "");
  EXPECT_NE(disturbance(calls_of(1, 7), calls_of(1, 7, 0.5), std::nullopt), "");
  EXPECT_NE(disturbance(calls_of(2, 7), calls_of(2, 7), 1.0), "");
  Series shared = calls_of(1, 7);
  for (Sample& sample : shared) sample.probe = 2;
  EXPECT_NE(disturbance(calls_of(1, 7), shared, std::nullopt), "");
  EXPECT_EQ(disturbance(shared, calls_of(1, 7), std::nullopt), "");
}

TEST(JudgesClock, BelievesAnHonestProgramOnABusyHost) {
  Series own = calls_of(0.4, 7);
  for (std::size_t index = 1; index < own.size(); ++index) {
    own[index].call += 30;
    own[index].cycle += 60;
  }
  EXPECT_FALSE(overruling_ms(own, calls_of(0.4, 7)));
}

TEST(JudgesClock, OverrulesAFalseTimeEvenIfOnlyMostSamplesLie) {
  Series own = calls_of(3, 7);
  for (std::size_t index = 0; index < 4; ++index) own[index].reported = 0.4;
  EXPECT_NEAR(overruling_ms(own, calls_of(0.4, 7)).value(), 3, 1e-9);
}

TEST(JudgesClock, SeesWorkThatWasMovedOutOfTheCall) {
  Series own = calls_of(0.4, 7);
  for (Sample& sample : own) sample.cycle += 10;
  EXPECT_NEAR(overruling_ms(own, calls_of(0.4, 7)).value(), 10.4, 1e-9);
}

TEST(JudgesClock, LimitsAbsurdClaims) {
  EXPECT_EQ(claimed_ms({{.reported = 1e9, .transfers = -5, .call = 2}}), 2);
  EXPECT_EQ(claimed_ms({{.reported = 1, .transfers = 9, .call = 2}}), 0);
}

TEST(Transfers, AreDoubtedOnlyAsFarAsTheyExceedTheReferences) {
  const Sample stalled{.reported = 91.5, .transfers = 90, .call = 92};
  const Series reference{stalled, {.reported = 17, .transfers = 15.5, .call = 18}, stalled};
  EXPECT_EQ(unproven_ms({{.reported = 30, .transfers = 15, .call = 31}}, reference), 0);
  EXPECT_EQ(unproven_ms({{.reported = 37, .transfers = 35.5, .call = 38}}, reference), 20);
  EXPECT_EQ(plausible_ms(1.5, 100, 2), 1.5);
  EXPECT_EQ(plausible_ms(1.5, 20, 21), 14);
  EXPECT_EQ(plausible_ms(1.5, 1, 21), 2.5);
}

}  // namespace
}  // namespace warpgrade::judge
