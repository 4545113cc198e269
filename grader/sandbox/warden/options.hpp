#pragma once

#include <set>
#include <span>

#include "sandbox/process.hpp"
#include "sandbox/warden/file_access.hpp"

namespace warpgrade::sandbox {

// The warden's command line: a Command, as launch.cpp spells it.
struct WardenOptions {
  std::vector<char*> arguments;  // Ends with a null pointer, and so does `environment`.
  std::vector<char*> environment;
  FileAccess files;
  std::vector<std::filesystem::path>
      opened_paths;  // Of the descriptors from protocol::program_descriptor on.
  std::filesystem::path scratch;
  std::filesystem::path directory;
  std::set<int> descriptors;
  Limits limits;
  bool gpu = false;
  bool as_caller = false;
  bool guards_signals = false;
};

// Reads "--name=value ... -- program arguments".
WardenOptions parse_options(std::span<char*> words);

}  // namespace warpgrade::sandbox
