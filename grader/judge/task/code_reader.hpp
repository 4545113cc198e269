#pragma once

#include "judge/task/table.hpp"
#include "judge/task/task.hpp"

namespace warpgrade::judge {

// What a task is built from, and how: the student's files, the staff's, and the compiler's options.
void read_code(Table& description, Task& task);

}  // namespace warpgrade::judge
