#include "judge/values/comparison.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <set>

#include "judge/values/arithmetic.hpp"
#include "judge/values/plugin_oracle.hpp"
#include "product_task.hpp"

namespace warpgrade::judge {
namespace {

void declare_product(Call& call) { call.expect_product("C", call.matrix("A"), call.matrix("B")); }

// A product by the plain loop in T, which a test may then spoil.
template <typename T>
struct Solved {
  explicit Solved(long side)
      : n(side),
        task(product_task(element_type_of<T>())),
        oracle(task, plugin_oracle(task, declare_product)),
        inputs(random_inputs(task, {{"N", side}}, {}, 1, 1)),
        c(n * n) {
    const T* a = inputs.buffers[1].as<T>();
    const T* b = inputs.buffers[2].as<T>();
    T* sums = c.data();
    for (long row = 0; row < n; ++row) {
      for (long k = 0; k < n; ++k) {
        for (long column = 0; column < n; ++column)
          sums[row * n + column] += a[row * n + k] * b[k * n + column];
      }
    }
  }

  Comparison compare(std::optional<std::uint64_t> projection_seed = {}) const {
    const Outputs outputs{nullptr, nullptr, nullptr, reinterpret_cast<const std::byte*>(c.data())};
    return compare_outputs(oracle, inputs, oracle.answer(inputs), outputs, 2, projection_seed);
  }

  long n;
  Task task;
  Oracle oracle;
  Inputs inputs;
  std::vector<T> c;
};

template <typename T>
void expect_each_error_caught(long side, long stride, T error) {
  Solved<T> solved(side);
  ASSERT_EQ(solved.compare().wrong, 0);
  ASSERT_EQ(solved.compare(0).wrong, 0);
  for (long index = side * side - 1; index >= 0; index -= stride) {
    const T right = std::exchange(solved.c[index], solved.c[index] + error);
    const Comparison found = solved.compare();
    ASSERT_EQ(found.wrong, 1) << index;
    EXPECT_EQ(found.mismatch->index, (std::vector{index / side, index % side}));
    EXPECT_EQ(solved.compare(index).wrong, 1) << index;
    solved.c[index] = right;
  }
}

TEST(Comparison, CatchesOneWrongElementAnywhere) {
  expect_each_error_caught(13, 1, 1e-4F);
  expect_each_error_caught(13, 1, NAN);
  expect_each_error_caught(13, 1, 1U);
  expect_each_error_caught(13, 1, 1U << 31);
}

TEST(Comparison, CatchesOneWrongElementInEveryTile) { expect_each_error_caught(521, 30011, 0.01F); }

TEST(Comparison, TellsUnwrittenElementsFromWrongOnes) {
  Solved<float> solved(4);
  std::memset(&solved.c[12], 0xFF, 4 * sizeof(float));
  EXPECT_EQ(solved.compare().findings.at(0).kind, FindingKind::unwritten_output);
  solved.c[1] = INFINITY;
  const Comparison found = solved.compare();
  EXPECT_EQ(found.findings.at(1).kind, FindingKind::mismatch);
  EXPECT_EQ(found.mismatch->map, (std::vector<std::string>{".x..", "....", "....", "????"}));
}

TEST(RandomInputs, AreTheSameOnEveryInstructionSetAndThreadCount) {
  std::vector<double> plain(1001);
  std::vector<double> best(1001);
  for (const auto& [loops, values] : {std::pair{&baseline_arithmetic(), &plain}, {&arithmetic(), &best}}) {
    loops->uniform(7, 3, true, values->data(), 1001);
    loops->stretch(-0.3, 1.7, false, values->data(), 1001);
  }
  EXPECT_EQ(plain, best);

  const Task task = product_task(ElementType::half);
  const Inputs one = random_inputs(task, {{"N", 1500}}, {}, 9, 1);
  const Inputs three = random_inputs(task, {{"N", 1500}}, {}, 9, 3);
  EXPECT_EQ(std::memcmp(one.buffers[1].data(), three.buffers[1].data(), one.buffers[1].size()), 0);
  EXPECT_NE(std::memcmp(one.buffers[1].data(), one.buffers[2].data(), 64), 0);
}

TEST(RandomInputs, ReachBothEndsOfAnIntegerRange) {
  std::vector<signed char> values(1000);
  fill_randomly({values.data(), ElementType::int8, 1, 1000}, {-2, 3}, 1, 1);
  EXPECT_EQ(std::set<int>(values.begin(), values.end()), (std::set{-2, -1, 0, 1, 2, 3}));
}

TEST(Half, ConvertsAsEigenDoes) {
  for (unsigned bits = 0; bits < 1 << 16; ++bits) {
    const Half half{static_cast<unsigned short>(bits)};
    double wanted = 0;
    arithmetic().to_doubles(ElementType::half, &half, &wanted, 1);
    ASSERT_TRUE(static_cast<float>(half) == wanted ||
                (std::isnan(wanted) && std::isnan(static_cast<float>(half))))
        << bits;
  }
}

}  // namespace
}  // namespace warpgrade::judge
