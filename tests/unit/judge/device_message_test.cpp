#include <gtest/gtest.h>

#include <random>

#include "cpu_device/client/control.hpp"
#include "cpu_device/client/validation.hpp"
#include "cpu_device/model/estimate.hpp"
#include "judge/task/counters.hpp"

namespace warpgrade::cpu_device {
namespace {

CaseRecord plain_record() {
  LaunchProfile launch{.kernel = "k",
                       .grid = {4, 1, 1},
                       .block = {64, 1, 1},
                       .launches = 1,
                       .blocks_launched = 4,
                       .blocks_executed = 4};
  for (const char* text : {"ld.global.f32", "fma.rn.f32", "bar.sync", "st.shared.f32"}) {
    InstructionProfile instruction{.opcode = text, .form = parse_form(text), .warps = 8, .threads = 256};
    if (!launch.instructions.empty()) instruction.inputs = {0};
    launch.instructions.push_back(instruction);
  }
  launch.instructions[0].traffic = {
      .space = Space::global, .buffer_bytes = 1024, .requests = 8, .sectors = 32};
  return {.findings = {{.kind = FindingKind::race, .where = {"a.cu", 3}}}, .launches = {launch}};
}

TEST(DeviceMessages, AreRefusedWhenAnIndexLeadsNowhere) {
  EXPECT_NO_THROW(validate(plain_record()));
  for (const auto spoil : std::initializer_list<void (*)(CaseRecord&)>{
           [](CaseRecord& it) { it.findings[0].kind = static_cast<FindingKind>(-1); },
           [](CaseRecord& it) { it.launches[0].block[1] = 0; },
           [](CaseRecord& it) { it.launches[0].instructions[1].inputs = {1}; },
           [](CaseRecord& it) {
             it.launches[0].instructions[1].form.opcode = static_cast<Opcode>(opcode_table.size());
           }}) {
    CaseRecord record = plain_record();
    spoil(record);
    EXPECT_THROW(validate(record), GraderError);
  }
}

// The sanitizers watch what the model does with those that pass.
TEST(DeviceMessages, WithAnyByteChangedAreRefusedOrUsable) {
  std::string intact;
  CaseRecord original = plain_record();
  control::Archive<false>{intact}(original);
  std::mt19937 random(1);
  int refused = 0;
  for (std::size_t at = 0; at < intact.size(); ++at) {
    std::string bytes = intact;
    bytes[at] = static_cast<char>(random());
    try {
      CaseRecord record;
      control::Archive<true>{bytes}(record);
      validate(record);
      judge::counters_of(record.launches);
      model::predict(model::gpu_named("h100"), {.launches = record.launches});
    } catch (const GraderError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 0);
  EXPECT_LT(refused, intact.size());
}

}  // namespace
}  // namespace warpgrade::cpu_device
