#pragma once

#include <functional>

namespace warpgrade::judge {

// Is told what a task's grading is at. `done` need not be whole.
using Progress = std::function<void(const char* stage, double done, double total)>;

}  // namespace warpgrade::judge
