#pragma once

#include <string_view>
#include <vector>

#include "common/finding.hpp"

namespace warpgrade::toolchain {

struct CompilerError {
  SourceLocation where;  // In the submission, also when the error arose in a header that it uses; or empty.
  bool in_postlude = false;
  std::string text;
  SourceLocation raised_at;  // As the compiler spells it, in whatever file.
};

// Reads the errors of nvcc's front end, g++, the assembler and ptxas. `ptx` leads from ptxas's to the source.
std::vector<CompilerError> compiler_errors(std::string_view log, std::string_view ptx);

}  // namespace warpgrade::toolchain
