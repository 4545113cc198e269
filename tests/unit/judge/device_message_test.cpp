#include <gtest/gtest.h>

#include <random>

#include "common/grader_error.hpp"
#include "cpu_device/client/encoding.hpp"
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

TEST(DeviceMessages, CarryARecordUnchanged) {
  CaseRecord sent = plain_record();
  sent.findings[0].message = std::string("no UTF-8: \xFF\0.", 13);
  sent.findings[0].place.offset = -4;
  sent.findings[0].is_cause = true;
  sent.launches[0].instructions[0].traffic.example.offsets[31] = ~0U;
  const auto received = control::decode<CaseRecord>(control::encode(sent));
  EXPECT_EQ(received.findings.at(0).message, sent.findings[0].message);
  EXPECT_EQ(received.findings.at(0).place.offset, -4);
  EXPECT_FALSE(received.findings.at(0).is_cause) << "only the judge may set it";
  for (std::size_t index = 0; index < sent.launches[0].instructions.size(); ++index) {
    const InstructionProfile& instruction = received.launches.at(0).instructions.at(index);
    EXPECT_EQ(instruction.form, sent.launches[0].instructions[index].form);
    EXPECT_EQ(instruction.traffic, sent.launches[0].instructions[index].traffic);
  }
}

TEST(DeviceMessages, CarryOptionsUnchanged) {
  const auto options = control::decode<DeviceOptions>(
      control::encode(DeviceOptions{.fresh_byte = 0, .registers_per_thread = {{"k", 40}}}));
  EXPECT_EQ(options.fresh_byte, 0);
  EXPECT_EQ(options.registers_per_thread.at("k"), 40);
  const auto message = control::decode<control::Message>(control::encode(control::Message{}));
  EXPECT_FALSE(message.options.sampling.has_value());
  EXPECT_EQ(message.options.block_budget, ~std::uint64_t{0});
}

TEST(DeviceMessages, AreRefusedWhenCutShortOrFollowedByMore) {
  control::Bytes bytes = control::encode(plain_record());
  bytes.push_back(0);
  EXPECT_THROW(control::decode<CaseRecord>(bytes), GraderError);
  for (bytes.pop_back(); !bytes.empty();) {
    bytes.pop_back();
    EXPECT_THROW(control::decode<CaseRecord>(bytes), GraderError) << bytes.size();
  }
}

TEST(DeviceMessages, AreRefusedWhenNestedDeeplyOrDeclaredHuge) {
  constexpr std::uint8_t array_of_one = 0x91;
  constexpr std::uint8_t map_of_one = 0x81;
  constexpr std::uint8_t empty_text = 0xA0;
  control::Bytes maps(1 << 22, map_of_one);
  for (std::size_t at = 1; at < maps.size(); at += 2) maps[at] = empty_text;
  EXPECT_THROW(control::decode<CaseRecord>(maps), GraderError);
  EXPECT_THROW(control::decode<CaseRecord>(control::Bytes(1 << 22, array_of_one)), GraderError);
  // An array, a map, bytes and text, each with a length of 32 bits.
  for (const std::uint8_t kind : {0xDD, 0xDF, 0xC6, 0xDB})
    EXPECT_THROW(control::decode<CaseRecord>({kind, 0xFF, 0xFF, 0xFF, 0xFF, 0}), GraderError);
}

TEST(DeviceMessages, AreRefusedWhenANumberDoesNotFitItsMember) {
  // A record with one launch request, whose block ends in this value.
  const auto depth_of = [](const control::Bytes& value) {
    control::Bytes bytes{0x95, 0x90, 0x90, 0x90, 0x91, 0x95, 0xC4, 0, 0x93, 1, 1, 1, 0x93, 1, 1};
    for (const std::uint8_t byte : value) bytes.push_back(byte);
    for (const std::uint8_t byte : {0x90, 0x90, 0xC2}) bytes.push_back(byte);
    return control::decode<CaseRecord>(bytes).launch_requests.at(0).block[2];
  };
  EXPECT_EQ(depth_of({7}), 7);
  EXPECT_THROW(depth_of({0xFF}), GraderError) << "minus one";
  EXPECT_THROW(depth_of({0xCF, 0, 0, 0, 1, 0, 0, 0, 7}), GraderError) << "2^32 + 7";
  EXPECT_THROW(depth_of({0xCA, 0x40, 0xE0, 0, 0}), GraderError) << "7.0";
}

// The sanitizers check what the model does with those that pass.
TEST(DeviceMessages, WithAnyByteChangedAreRefusedOrUsable) {
  const control::Bytes intact = control::encode(plain_record());
  std::mt19937 random(1);
  int refused = 0;
  for (std::size_t at = 0; at < intact.size(); ++at) {
    control::Bytes bytes = intact;
    bytes[at] = static_cast<std::uint8_t>(random());
    try {
      const auto record = control::decode<CaseRecord>(bytes);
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
