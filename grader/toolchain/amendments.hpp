#pragma once

#include "toolchain/submission_files.hpp"

// How a build that has failed is changed, where the staff's code and the submission's only stand in each
// other's way. The compiler's errors tell what to try.
namespace warpgrade::toolchain {

// For what the errors leave in no doubt: two main() functions, and a source that only an inactive #include
// names. Returns whether it added anything.
bool amend_units(const Build& failed, Amendments& amendments);

// For names that the driver and the submission may both have taken. Returns whether it changed anything.
bool amend_names(const Build& failed, const std::string& driver, Amendments& amendments);

// The file as the compiler is to see it. Its lines keep their numbers.
std::string amended_text(const SubmissionFiles& files, const std::string& file, const Amendments& amendments);
std::string with_own_names(std::string_view text, const std::set<std::string>& names);

}  // namespace warpgrade::toolchain
