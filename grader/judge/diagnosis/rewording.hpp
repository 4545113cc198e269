#pragma once

#include "cpu_device/client/case.hpp"
#include "judge/diagnosis/code.hpp"
#include "judge/task/task.hpp"

namespace warpgrade::judge {

// The device knows neither the task nor the source. This gives its findings indices in the declared shape,
// and replaces each cure that the facts speak against.
void reword_findings(const Task& task, const Scalars& scalars, const Code& code,
                     cpu_device::CaseRecord& record);

}  // namespace warpgrade::judge
