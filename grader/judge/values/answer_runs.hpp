#pragma once

#include <functional>

#include <cmath>
#include "judge/values/oracle.hpp"

namespace warpgrade::judge {

// Neighbouring elements of an answer: `exact` for integers, the other two otherwise.
struct AnswerRun {
  long first = 0;
  long count = 0;
  const double* values = nullptr;
  const double* bounds = nullptr;  // How far from its value each element may be.
  const std::byte* exact = nullptr;
};

// A tolerance at one size.
struct ErrorBound {
  ErrorBound(const Tolerance& tolerance, const Scalars& scalars)
      : relative(tolerance.relative(scalars)),
        absolute(tolerance.absolute(scalars)),
        outliers(static_cast<long>(std::fmax(0, tolerance.outliers(scalars)))) {}

  double at(double scale) const { return relative * scale + absolute; }
  // To follow a count of wrong elements.
  std::string allowance() const {
    return outliers > 0 ? ", where " + std::to_string(outliers) + " may differ" : "";
  }

  double relative;
  double absolute;
  long outliers;
};

using RunVisitor = std::function<void(const AnswerRun&)>;

// These call `visit` from several threads at once. Of `output`, only the shape and the type are used.
void visit_answer(const Answer& answer, const Matrix& output, const ErrorBound& bound_of, unsigned threads,
                  const RunVisitor& visit);
void visit_rows(const Product& product, const std::vector<long>& rows, const ErrorBound& bound_of,
                unsigned threads, const RunVisitor& visit);

// An answer in one piece, to be kept in a file: the integers themselves, or all values and then all bounds.
// Those are floats unless the output is of doubles, and each bound is widened by its value's rounding.
std::size_t packed_bytes(const Matrix& output);
void pack_answer(const Answer& answer, const Matrix& output, const ErrorBound& bound_of, unsigned threads,
                 std::byte* packed);

}  // namespace warpgrade::judge
