#pragma once

#include <filesystem>
#include <string>

#include "toolchain/toolchain.hpp"

namespace warpgrade::judge {

// One of the programs that are installed beside the judge.
std::filesystem::path sibling_program(const std::string& name);

toolchain::Options toolchain_options(const std::filesystem::path& nvcc, const std::filesystem::path& cache);

// A digest that changes with the judge, the CPU device and the toolchain.
std::string installation_key(const std::string& toolchain_version);

// The folder that holds warpgrade/oracle.hpp, written on demand from the copy inside the judge.
std::filesystem::path oracle_include_folder(const std::filesystem::path& cache);

}  // namespace warpgrade::judge
