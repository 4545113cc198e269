#include "cpu_device/lanes/rows.hpp"

namespace warpgrade::cpu_device {

const RowOperations on_rows = row_operations_for(best_instruction_set());

}  // namespace warpgrade::cpu_device
