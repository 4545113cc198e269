#include "cpu_device/lanes/instruction_set.hpp"

#include <cstdlib>
#include <string_view>

namespace warpgrade::cpu_device {

InstructionSet best_instruction_set() noexcept {
#ifdef WARPGRADE_ONLY_SET
  return InstructionSet::WARPGRADE_ONLY_SET;
#else
  const char* variable = std::getenv("WARPGRADE_SIMD");
  const std::string_view limit = variable == nullptr ? "" : variable;
  __builtin_cpu_init();
  if (limit != "portable" && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
      __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("f16c")) {
    const bool wide = __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512bw");
    return wide && limit != "avx2" ? InstructionSet::avx512 : InstructionSet::avx2;
  }
  return InstructionSet::portable;
#endif
}

const InstructionSet chosen_instruction_set = best_instruction_set();

}  // namespace warpgrade::cpu_device
