#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>

#include "judge/context/gpu_lock.hpp"

namespace warpgrade::judge {
namespace {

class GpuLockTest : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove("/tmp/warpgrade-" + gpu_.uuid + ".lock"); }

  bool can_begin(GpuUse use) const try {
    const GpuLock lock(gpu_, use, {.at = Clock::now()});
    return true;
  } catch (const GraderError&) {
    return false;
  }

  const InstalledGpu gpu_{.uuid = "test-" + std::to_string(::getpid())};
};

TEST_F(GpuLockTest, ACallHasTheGpuToItself) {
  {
    const GpuLock held(gpu_, GpuUse::call, {});
    EXPECT_FALSE(can_begin(GpuUse::call));
    EXPECT_FALSE(can_begin(GpuUse::setup));
  }
  EXPECT_TRUE(can_begin(GpuUse::call));
}

TEST_F(GpuLockTest, SetupsKeepOutOnlyCalls) {
  const GpuLock held(gpu_, GpuUse::setup, {});
  EXPECT_TRUE(can_begin(GpuUse::setup));
  EXPECT_FALSE(can_begin(GpuUse::call));
}

}  // namespace
}  // namespace warpgrade::judge
