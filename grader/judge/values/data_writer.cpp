#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <fstream>

#include "judge/values/arithmetic.hpp"
#include "judge/values/data_file.hpp"
#include "judge/values/parallel.hpp"

namespace warpgrade::judge {
namespace {

// Enough to be worth a thread, and little enough to hold many parts as text.
constexpr long values_per_part = 1 << 16;

std::string text_of_part(const Matrix& matrix, long first, long count) {
  std::vector<double> values(count);
  arithmetic().to_doubles(matrix.type, element_at(matrix, first), values.data(), count);
  const bool integer = facts(matrix.type).integer;
  std::string text;
  long column = first % matrix.columns;
  for (const double value : values) {
    char digits[32];
    char* end = integer ? std::to_chars(digits, digits + 28, static_cast<std::int64_t>(value)).ptr
                        : std::to_chars(digits, digits + 28, value).ptr;
    *end++ = ' ';
    if (++column == matrix.columns) {
      *end++ = '\n';
      column = 0;
    }
    text.append(digits, end - digits);
  }
  return text;
}

void write_matrix(std::ofstream& out, const Matrix& matrix, unsigned threads) {
  const long size = matrix.rows * matrix.columns;
  constexpr long parts_at_once = 64;
  for (long start = 0; start < size && out; start += parts_at_once * values_per_part) {
    std::vector<std::string> parts(parts_at_once);
    in_parallel(std::min(size - start, parts_at_once * values_per_part), values_per_part, threads,
                [&](long first, long count) {
                  parts[first / values_per_part] = text_of_part(matrix, start + first, count);
                });
    for (const std::string& part : parts) out << part;
  }
}

}  // namespace

std::uint64_t write_data_file(const Task& task, const Inputs& inputs, const std::filesystem::path& file,
                              unsigned threads) {
  // A file that was cut off must not take the place of a whole one.
  const std::filesystem::path unfinished = file.string() + ".part";
  std::ofstream out(unfinished, std::ios::binary);
  for (const std::size_t field : task.data->fields) {
    const Argument& argument = task.arguments[field];
    if (argument.is_buffer()) {
      write_matrix(out, matrix_of(argument, inputs.scalars, inputs.buffers[field].data()), threads);
    } else {
      out << fmt::format("{}\n", argument.text_of(inputs.scalars.at(argument.name)));
    }
  }
  out.close();
  if (!out) {
    const int cause = errno;
    ::remove(unfinished.c_str());
    errno = cause;
    throw_system_error("write " + file.string());
  }
  std::filesystem::rename(unfinished, file);
  return std::filesystem::file_size(file);
}

}  // namespace warpgrade::judge
