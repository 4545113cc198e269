#include <gtest/gtest.h>

#include "judge/task/expression.hpp"
#include "judge/task/fingerprint.hpp"

namespace warpgrade::judge {
namespace {

double value_of(const std::string& text) { return Expression{text}({{"n", 10}, {"row_2", 3}}); }

TEST(Expressions, FollowTheUsualPrecedence) {
  EXPECT_EQ(value_of("1 + 2 * n - 6 / row_2"), 19);
  EXPECT_EQ(value_of(" 64*2^-24 "), 0x1p-18);
  EXPECT_EQ(value_of("-2^2 + 2^3^2"), 508);
  EXPECT_EQ(value_of("ceil(n / 4) * (n % 4) + max(1e1, min(n, 2)) + log2(sqrt(16))"), 18);
}

TEST(Expressions, RejectWhatIsMalformed) {
  for (const char* text : {"", "n +", "(n", "n n", "m", "cube(n)", "min(n)", "2 ** 3"}) {
    EXPECT_THROW(value_of(text), std::invalid_argument) << text;
  }
  EXPECT_THROW(value_of(std::string(100000, '(')), std::invalid_argument);
}

TEST(Fingerprints, IgnoreAllButTheCode) {
  const std::string stub = fingerprint("// It's yours.\nvoid f() {\n  // TODO\n}\n");
  EXPECT_EQ(stub, fingerprint("\xEF\xBB\xBF/* mine */ void f()\r\n{\r\n}  // done"));
  EXPECT_NE(stub, fingerprint("void f() { g(); }"));
  EXPECT_NE(fingerprint("f(\"//\"); a();"), fingerprint("f(\"//\"); b();"));
}

}  // namespace
}  // namespace warpgrade::judge
