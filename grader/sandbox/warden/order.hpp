#pragma once

#include <set>
#include <span>

#include "sandbox/process.hpp"

namespace warpgrade::sandbox {

// What a warden was asked to run.
struct Order {
  std::vector<char*> arguments;  // Ends with a null pointer, and so does `environment`.
  std::vector<char*> environment;
  std::vector<std::filesystem::path> readable;
  std::vector<std::filesystem::path> writable;
  std::filesystem::path scratch;
  std::filesystem::path directory;
  std::set<int> descriptors;
  Limits limits;
  bool gpu = false;
  bool as_caller = false;
  bool guards_signals = false;
};

// Reads "--name=value ... -- program arguments".
Order parse_order(std::span<char*> words);

}  // namespace warpgrade::sandbox
