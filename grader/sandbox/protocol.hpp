#pragma once

#include <sys/types.h>

#include <array>

#include "sandbox/process.hpp"

// How a Process and its warden talk. The command goes in the warden's arguments, and reports come back on a
// socket that the confined program never holds. Any message to the warden ends the program; closing the
// socket ends the warden too.
namespace warpgrade::sandbox::protocol {

// Above those that a Command may pass.
inline constexpr int control_descriptor = 250;
inline constexpr int program_descriptor = 251;  // Those of the Command's links follow it.

// Marks the program's variables in the warden's environment. Any user could read them among its arguments.
inline constexpr std::string_view variable_prefix = "WARPGRADE_CONFINED_";

struct Report {
  enum class Kind { started, failed, ended };
  Kind kind = Kind::failed;
  pid_t group = 0;
  Outcome outcome;
  std::array<char, 512> failure{};
};

}  // namespace warpgrade::sandbox::protocol
