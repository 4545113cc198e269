#pragma once

#include "toolchain/compilation.hpp"
#include "toolchain/messages.hpp"

// Where the staff's code and a submission's meet in one build.
namespace warpgrade::toolchain {

// Whether it lies in the overlay, or in the grader's call.
bool is_in_staff_code(const CompilerError& error, const SubmissionFiles& files);

// Says errors in the overlay as the student needs them: which of their definitions does not fit. The notes
// have the errors themselves.
Finding misfit(const std::vector<CompilerError>& errors, const SubmissionFiles& files,
               const std::vector<CodeLine>& code);

// Whether the submission could give its own lines the names of the staff's files.
bool renames_its_lines(const SubmissionFiles& files);

}  // namespace warpgrade::toolchain
