#pragma once

#include "judge/values/oracle.hpp"

namespace warpgrade::judge {

// An oracle in C++, loaded into the judge from its shared library.
std::shared_ptr<const OracleCode> plugin_oracle(const Task& task, const std::filesystem::path& plugin);
std::shared_ptr<const OracleCode> plugin_oracle(const Task& task, void (*oracle)(Call&));

}  // namespace warpgrade::judge
