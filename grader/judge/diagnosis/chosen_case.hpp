#pragma once

#include "judge/values/oracle.hpp"

// One case of the student's choosing, with values that can be followed by hand.
namespace warpgrade::judge {

// The first rows and columns of an input, a result or an answer.
struct ValueTable {
  std::string argument;
  std::string role;  // "input", "result" or "expected".
  std::vector<long> shape;
  std::vector<std::vector<std::string>> rows;
  std::vector<std::vector<bool>> wrong;
};

// Reads "3x5x7" or "M=3,N=5,K=7". Throws BadInput.
Scalars scalars_named(const Task& task, const std::string& size);
// Small whole numbers for each input.
std::map<std::string, ValueRange> readable_ranges(const Task& task);
void round_to_whole_numbers(const Task& task, const Inputs& inputs);

std::vector<ValueTable> value_tables(const Oracle& oracle, const Inputs& inputs, const Outputs& outputs);

}  // namespace warpgrade::judge
