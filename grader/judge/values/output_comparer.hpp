#pragma once

#include <mutex>

#include "judge/values/answer_runs.hpp"

namespace warpgrade::judge {

// One output's first wrong element, and where the others lie.
struct Mismatch {
  std::string argument;
  std::string element;  // Such as "C[3][4]".
  std::vector<long> shape;
  std::vector<long> index;
  std::string got;
  std::string expected;
  std::string bound;  // Empty where the element must be exact.
  long wrong = 0;     // The unwritten ones included.
  long unwritten = 0;
  long total = 0;
  std::vector<std::string> map;
  std::vector<std::string> picture;
};

// Such as "C[3][4]".
std::string element_name(const Argument& argument, const Scalars& scalars, long index);

// Compares parts of one output with their answers. Threads may check different parts at once.
class OutputComparer {
 public:
  // `before` is what an in-place argument held, or null for an output that arrived poisoned.
  OutputComparer(const Argument& argument, const Scalars& scalars, const ErrorBound& bound,
                 std::string_view ignored, const std::byte* actual, const std::byte* before);

  const Matrix& actual() const { return actual_; }
  void check(const AnswerRun& run);

  long checked() const { return checked_; }
  // Empty if no more elements differ than may.
  std::optional<Mismatch> mismatch() const;

 private:
  enum class Mark : std::uint8_t { right, wrong, unwritten };

  struct Found {
    long wrong = 0;
    long unwritten = 0;
    long first = -1;
    bool has_non_result = false;  // One of them is no result at all, and so no outlier.
  };

  void check_reals(const AnswerRun& run);
  void check_integers(const AnswerRun& run);
  bool is_written(long index) const;
  void note_difference(long index, Found& found);
  // Returns whether `found` holds the first wrong element so far. The mutex must be held.
  bool merge(const Found& found, long count);
  std::vector<std::string> draw(long most_rows, long most_columns) const;

  const Argument& argument_;
  const Scalars& scalars_;
  Matrix actual_;
  const std::byte* before_;
  ErrorBound bound_;
  std::string_view ignored_;
  Memory marks_;
  std::mutex mutex_;
  long checked_ = 0;
  Found total_;
  std::string first_expected_;
  std::string first_bound_;
};

}  // namespace warpgrade::judge
