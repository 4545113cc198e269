#include "judge/values/text_comparison.hpp"

#include <gtest/gtest.h>

namespace warpgrade::judge {
namespace {

using namespace std::string_view_literals;

std::string difference(std::string_view expected, std::string_view actual, const char* absolute = "0",
                       const char* outliers = "0", const ProgramOutput& output = {}) {
  const Task task{.tolerance = {.absolute = {absolute}, .outliers = {outliers}},
                  .outputs = {{"out", output}}};
  return text_difference(task, {}, "out", expected, actual);
}

TEST(Texts, CompareNumbersByValueAndAllElseExactly) {
  EXPECT_EQ(difference("\xEF\xBB\xBFsum: 1e3, -.5\r\n", "sum:1000.0 ,\n-0.50"), "");
  EXPECT_EQ(difference("0.001 7", "0.002 7", "0.001"), "");
  EXPECT_EQ(difference("a\n1 2", "a\n1 -2", "1"),
            "out, line 2: found -2, expected 2 within 1 (1 wrong of 2 numbers)");
  EXPECT_EQ(difference("sum 1", "Sum 1", "9", "9"), "out, line 1: found \"Sum\", expected \"sum\"");
  EXPECT_EQ(difference("1 2", "1", "9", "9"), "out ends at line 1, where 2 should follow");
  EXPECT_EQ(difference("1", "1 2", "9", "9"), "out, line 1: found 2, expected the end");
  EXPECT_NE(difference("1", "nan", "9", "9"), "");
  EXPECT_NE(difference("1", "1e999", "9", "9"), "");
  EXPECT_NE(difference("18446744073709551615", "18446744073709551614"), "");
}

TEST(Texts, AllowOutliersAndIgnoredLines) {
  EXPECT_EQ(difference("1 2 3", "9 9 3", "0", "2"), "");
  EXPECT_NE(difference("1 2 3", "9 9 9", "0", "2"), "");
  EXPECT_EQ(difference("1\n2 ms", "on an H100\r\n1\n9 ms\r\n", "0", "0", {.ignored_lines = {"* ms", "on *"}}),
            "");
}

TEST(Texts, MatchLinesWhateverTheirIndent) {
  EXPECT_EQ(difference("1\nTook 2 ms", "1\n \tTook 9 ms \r\n", "0", "0", {.ignored_lines = {"Took * ms"}}),
            "");
}

TEST(Texts, GiveExactLinesNoToleranceAndNoOutliers) {
  const ProgramOutput counted{.exact_lines = {"count*"}};
  EXPECT_EQ(difference("count 7\nsum 7", "count 7.0 sum 8", "1", "0", counted), "");
  EXPECT_EQ(difference("sum 7\ncount 7", "sum 7\ncount 8", "1", "1", counted),
            "out, line 2: found 8, expected 7");
}

TEST(Texts, CompareImagesBySample) {
  const auto image = "P6\n2 1\n255\n\n\0\2\3\4\5"sv;
  EXPECT_EQ(difference(image, "P6 # 3 mine\n2\n1 255\n\t\1\2\3\4\5\n"sv, "1"), "");
  EXPECT_EQ(difference(image, "P6\n2 1\n255\n\n\0\2\3\7\5"sv, "1"),
            "out, row 0, column 1 (green): found 7, expected 4 within 1 (1 wrong of 6 numbers)");
  for (const auto other : {"P6\n1 2\n255\n\n\0\2\3\4\5"sv, "P6\n2 1\n255\n\n"sv, "P6"sv, ""sv, "P6 0 0 0"sv})
    EXPECT_NE(difference(image, other, "9", "9"), "");
  EXPECT_EQ(difference("P2 2 1 9 3 4", "P2\n#c\n2 1\n9\n4\n4\n", "1"), "");
}

TEST(Texts, CompareOtherBinaryFilesExactlyUnlessTheyHaveAType) {
  const auto one = "\0\0\x80\x3f"sv;
  const auto next = "\1\0\x80\x3f"sv;
  const ProgramOutput floats{.type = ElementType::float32};
  EXPECT_EQ(difference(one, next, "9"), "out, byte 0: found 1, expected 0 (1 wrong of 4 numbers)");
  EXPECT_EQ(difference(one, next, "1e-6", "0", floats), "");
  EXPECT_NE(difference(one, "\xff\xff\xff\xff"sv, "1", "1", floats), "");
  EXPECT_NE(difference(one, one.substr(1), "1", "1", floats), "");
}

}  // namespace
}  // namespace warpgrade::judge
