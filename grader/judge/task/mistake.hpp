#pragma once

#include <string>
#include <utility>
#include <vector>

#include "common/grader_error.hpp"

namespace warpgrade::judge {

// Something wrong in a request, an assignment's files or a data file.
struct Mistake {
  std::string file;
  std::string key;
  long line = 0;
  std::string message;
  std::string cure;
};

struct BadInput : GraderError {
  explicit BadInput(std::vector<Mistake> found)
      : GraderError(summary(found.at(0))), mistakes(std::move(found)) {}
  explicit BadInput(const Mistake& mistake) : BadInput(std::vector{mistake}) {}

  std::vector<Mistake> mistakes;

 private:
  static std::string summary(const Mistake& first) {
    const std::string line = first.line > 0 ? ":" + std::to_string(first.line) : "";
    return first.file.empty() ? first.message : first.file + line + ": " + first.message;
  }
};

}  // namespace warpgrade::judge
