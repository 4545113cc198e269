#include <gtest/gtest.h>

#include <random>

#include "common/harmless_text.hpp"
#include "common/sha256.hpp"

namespace warpgrade {
namespace {

TEST(HarmlessText, KeepsText) { EXPECT_EQ(harmless_text("a\tü 字 🙂\r\nb\n"), "a\tü 字 🙂\nb\n"); }

TEST(HarmlessText, SpellsOutWhatATerminalActsOn) {
  EXPECT_EQ(harmless_text(std::string("\x1b[2J\r\0\xc2\x9b", 8)), R"(\x1b[2J\x0d\x00\xc2\x9b)");
}

TEST(HarmlessText, SpellsOutInvalidBytes) {
  EXPECT_EQ(harmless_text("\xff \xc0\xaf \xed\xa0\x80 \xf4\x90\x80\x80 \xe5\xad"),
            R"(\xff \xc0\xaf \xed\xa0\x80 \xf4\x90\x80\x80 \xe5\xad)");
}

TEST(HarmlessText, ItsResultNeedsNoSecondPass) {
  std::mt19937 random(5);
  std::string bytes(20'000, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  const std::string text = harmless_text(bytes);
  EXPECT_EQ(harmless_text(text), text);
}

TEST(Sha256, MatchesTheStandardsExamples) {
  EXPECT_EQ(sha256(""), "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
  EXPECT_EQ(sha256("abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq"),
            "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1");
  EXPECT_EQ(sha256(std::string(1'000'000, 'a')),
            "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
}

}  // namespace
}  // namespace warpgrade
