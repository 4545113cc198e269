#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace warpgrade::judge {

struct OracleFailure {
  std::string what;
  std::vector<const void*> stack;  // Code addresses, innermost first.
};

// Runs staff code on a thread of its own. If that throws or crashes, it is stopped where it is, with its
// stack intact, and never runs again. `library` is the handle of the shared library that holds the code, if
// any.
std::optional<OracleFailure> call_guarded(const std::function<void()>& work, void* library);

// For how long this thread and its guarded calls have waited for a core.
double own_seconds_kept_waiting();

}  // namespace warpgrade::judge
