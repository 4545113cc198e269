#pragma once

#include "judge/task/task.hpp"
#include "toolchain/toolchain.hpp"

namespace warpgrade::judge {

// The files of a build of `file`, which lies in `root`: the task's further sources, and the staff's overlay.
toolchain::Source files_to_build(const Task& task, const std::filesystem::path& root,
                                 const std::filesystem::path& file);

// These give the files on disk that a part of the course is compiled from, with all that those include.
// A missing file is a BadInput.
using Paths = std::set<std::filesystem::path>;
Paths files_of_stub(const Task& task);
Paths files_of_solution(const Task& task);
Paths files_of_vendor_versions(const Task& task);
Paths files_of_oracle(const Task& task);  // None, unless it is in C++.

}  // namespace warpgrade::judge
