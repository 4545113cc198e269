#pragma once

#include "toolchain/submission_files.hpp"

// How a build that has failed is changed, where the staff's code and the submission's only stand in each
// other's way. The compiler's errors tell what to try.
namespace warpgrade::toolchain {

// Returns whether it changed the source's amendments, so that another try is worth making.
bool amend(const Build& failed, Source& source);

// The file as the compiler is to see it. Its lines keep their numbers.
std::string amended_text(const SubmissionFiles& files, const std::string& file, const Amendments& amendments);

}  // namespace warpgrade::toolchain
