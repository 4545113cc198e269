#pragma once

#include "judge/values/inputs.hpp"

namespace warpgrade::judge {

// Throws BadInput, with the file and the line, unless the file holds exactly the task's fields.
Inputs read_data_file(const Task& task, const std::filesystem::path& file, unsigned threads);

// A line for each scalar and each row; within a row, a space follows each value. Returns the file's size.
std::uint64_t write_data_file(const Task& task, const Inputs& inputs, const std::filesystem::path& file,
                              unsigned threads);

}  // namespace warpgrade::judge
