#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "toolchain/toolchain.hpp"

namespace warpgrade::judge {

// One of the programs that are installed beside the judge.
std::filesystem::path sibling_program(const std::string& name);

toolchain::Options toolchain_options(const std::filesystem::path& nvcc, const std::filesystem::path& cache);

// A digest that changes with the judge, the CPU device and the toolchain.
std::string installation_key(const std::string& toolchain_version);

// The folder that holds warpgrade/oracle.hpp, written on demand from the copy inside the judge.
std::filesystem::path oracle_include_folder(const std::filesystem::path& cache);

// The sandbox's JSON account of its protections, whose "refusal" says why `paths` can't be kept private.
std::string ask_for_protection(const std::vector<std::string>& paths);

}  // namespace warpgrade::judge
