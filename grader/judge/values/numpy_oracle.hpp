#pragma once

#include "judge/values/oracle.hpp"

namespace warpgrade::judge {

// An oracle in Python. It gives values, and the judge compares them.
std::shared_ptr<const OracleCode> numpy_oracle(const Task& task, std::shared_ptr<NumpyProcess> process);

}  // namespace warpgrade::judge
