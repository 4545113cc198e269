#include "cpu_device/hardware/request_shape.hpp"

#include <gtest/gtest.h>

#include <numeric>
#include <random>

namespace warpgrade::cpu_device {
namespace {

Request request_for(u32 bytes, auto element_of_lane) {
  Request request{.lanes = all_lanes, .bytes = bytes};
  for (u32 lane = 0; lane < warp_size; ++lane)
    request.addresses[lane] = 4096 + u64{bytes} * element_of_lane(lane);
  return request;
}

u32 wavefronts_for(u32 bytes, auto element_of_lane) {
  return bank_use(request_for(bytes, element_of_lane), false).wavefronts;
}

TEST(RequestShape, AStrideConflictsAsOftenAsItSharesAFactorWithTheBanks) {
  for (u32 stride = 1; stride <= 66; ++stride)
    EXPECT_EQ(wavefronts_for(4, [&](u32 lane) { return lane * stride; }), std::gcd(stride, 32U)) << stride;
}

TEST(RequestShape, LoadsOfOneWordShareAPassButAtomicsTakeTurns) {
  const Request request = request_for(4, [](u32) { return 7; });
  EXPECT_EQ(bank_use(request, false).wavefronts, 1);
  EXPECT_EQ(bank_use(request, true).wavefronts, 32);
  EXPECT_EQ(atomic_turns(request), 32);
  EXPECT_EQ(atomic_turns(request_for(4, [](u32 lane) { return lane; })), 4);
}

// The counts agree with those of Nsight Compute on an H100.
TEST(RequestShape, WideLoadsTakeHalfThePassesWhereLanesPairUp) {
  EXPECT_EQ(wavefronts_for(16, [](u32) { return 0; }), 2);
  EXPECT_EQ(wavefronts_for(16, [](u32 lane) { return lane / 8; }), 2);
  EXPECT_EQ(wavefronts_for(16, [](u32 lane) { return lane % 8; }), 4);
  EXPECT_EQ(wavefronts_for(16, [](u32 lane) { return lane % 16; }), 4);
}

TEST(RequestShape, SectorsAndLinesAreCountedOnce) {
  const Sectors shifted = sectors_of(request_for(4, [](u32 lane) { return 32 - lane; }));
  EXPECT_EQ(shifted.count, 5);
  EXPECT_EQ(shifted.cache_lines, 2);
  EXPECT_EQ(sectors_of(request_for(4, [](u32 lane) { return lane * 1000; })).count, 32);
}

TEST(RequestShape, TheMemoAgreesWithCountingAfresh) {
  std::mt19937 random(1);
  BankUseMemo memo;
  for (int round = 0; round < 2000; ++round) {
    const u32 start = random() % 100;
    const u32 stride = random() % 3 * 31;
    Request request = request_for(2, [&](u32 lane) { return start + lane * stride; });
    if (random() % 4 == 0) request.lanes = random() | 1U << 31;
    EXPECT_EQ(memo.of(request, false).wavefronts, bank_use(request, false).wavefronts);
  }
}

}  // namespace
}  // namespace warpgrade::cpu_device
