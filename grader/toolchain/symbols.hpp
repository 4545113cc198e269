#pragma once

#include "toolchain/compilation.hpp"
#include "toolchain/messages.hpp"

namespace warpgrade::toolchain {

// Calls into forbidden libraries: by the object's symbols or, where there is no object, by the calls that
// the compiler saw.
std::vector<Finding> forbidden_calls(const Source& source, const Compilation& compilation,
                                     const std::vector<CompilerError>& errors);

// A part of a vendor library that our stand-in headers leave out, if that is what the error is about.
std::optional<Finding> missing_from_stand_ins(const CompilerError& error, const Compilation& compilation);

// What the linker missed: `unsupported` for CUDA's own functions, and `compile` for any other.
std::vector<Finding> undefined_symbols(const Source& source, const SubmissionFiles& files,
                                       const Compilation& compilation, std::string_view log);

}  // namespace warpgrade::toolchain
