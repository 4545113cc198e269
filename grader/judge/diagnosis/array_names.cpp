#include "judge/diagnosis/array_names.hpp"

#include <algorithm>

namespace warpgrade::judge {

void name_arrays(const Code& code, cpu_device::LaunchProfile& launch) {
  for (cpu_device::ProfiledArray& array : launch.arrays) {
    if (array.parameter >= 0) {
      if (std::string name = code.parameter(launch.name, array.parameter).name; !name.empty())
        array.name = name;
      continue;
    }
    for (const cpu_device::InstructionProfile& user : launch.instructions) {
      if (array.shape.empty() && user.traffic.space == array.space && user.traffic.buffer == array.buffer)
        array.shape = code.declared_shape(array.name, user.where);
    }
  }
}

}  // namespace warpgrade::judge
