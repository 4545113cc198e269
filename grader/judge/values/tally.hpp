#pragma once

#include <mutex>

#include "judge/values/inputs.hpp"

namespace warpgrade::judge {

// One output's first wrong element, and where the others lie.
struct Mismatch {
  std::string argument;
  std::string element;  // Such as "C[3][4]".
  std::vector<long> shape;
  std::vector<long> index;
  std::string got;
  std::string expected;
  std::string bound;  // Empty for integers.
  long wrong = 0;     // The unwritten ones included.
  long unwritten = 0;
  long total = 0;
  std::vector<std::string> map;
  std::vector<std::string> picture;
};

// Such as "C[3][4]".
std::string element_name(const Argument& argument, const Scalars& scalars, long index);

// A copy in which the elements that are zero look unwritten.
Memory with_zeros_as_poison(const Matrix& output);

// Compares parts of one output with their answers. Threads may check different parts at once.
class Tally {
 public:
  // `before` is what an in-place argument held, or null for an output that arrived poisoned.
  Tally(const Task& task, const Argument& argument, const Scalars& scalars, const std::byte* actual,
        const std::byte* before, bool skip_unwritten);

  const Matrix& actual() const { return actual_; }
  bool is_written(long index) const;
  long written_among(long first, long count) const;

  void check(long first, long count, const double* values, const double* scales);
  void check(long first, long count, const std::byte* exact);

  long checked() const { return checked_; }
  std::optional<Mismatch> mismatch() const;

 private:
  enum class Mark : std::uint8_t { right, wrong, unwritten };

  struct Found {
    long wrong = 0;
    long unwritten = 0;
    long skipped = 0;
    long first = -1;
  };

  void note_difference(long index, Found& found);
  // Returns whether `found` holds the first wrong element so far. The mutex must be held.
  bool merge(const Found& found, long count);
  std::vector<std::string> draw(long most_rows, long most_columns) const;

  const Argument& argument_;
  const Scalars& scalars_;
  Matrix actual_;
  const std::byte* before_;
  bool skip_unwritten_;
  double relative_;
  double absolute_;
  Memory marks_;
  std::mutex mutex_;
  long checked_ = 0;
  Found total_;
  std::string first_expected_;
  std::string first_bound_;
};

}  // namespace warpgrade::judge
