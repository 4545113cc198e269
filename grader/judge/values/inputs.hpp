#pragma once

#include <string_view>

#include "common/memory.hpp"
#include "judge/task/task.hpp"

namespace warpgrade::judge {

// Names inputs whose answer is worth keeping between runs. A new seed takes the place of the old one.
struct AnswerSlot {
  std::string name;
  std::uint64_t seed = 0;
};

// The values of one call. The judge keeps them to itself and hands the submission a copy.
struct Inputs {
  Inputs(const Task& task, Scalars given);

  Scalars scalars;
  std::optional<AnswerSlot> answer_slot;
  std::vector<Memory> buffers;  // By argument; empty for those that are not read.
  Arrays expected;              // The answers that the case gives, by their answer names.
  // Of a program.
  std::vector<std::string> args;
  Arrays files;  // With "stdin".
};

// A seed for one purpose, which tells nothing of the seed that it came from.
std::uint64_t derive_seed(std::uint64_t seed, std::string_view purpose);

// `ranges` replace the arguments' own. The result does not depend on the machine or on `threads`.
Inputs random_inputs(const Task& task, const Scalars& scalars,
                     const std::map<std::string, ValueRange>& ranges, std::uint64_t seed, unsigned threads);

void fill_randomly(const Matrix& matrix, ValueRange range, std::uint64_t seed, unsigned threads);

// A buffer argument's elements as rows of its last dimension.
Matrix matrix_of(const Argument& argument, const Scalars& scalars, const std::byte* data);

inline std::byte* element_at(const Matrix& matrix, long index) {
  return static_cast<std::byte*>(matrix.data) + index * facts(matrix.type).bytes;
}

// Wide enough for every digit of a 64-bit integer.
long double element_value(ElementType type, const std::byte* element);

// Every digit of an integer; of a floating-point number, as many as its type needs.
std::string element_text(ElementType type, const std::byte* element);

}  // namespace warpgrade::judge
