#pragma once

#include <vector>

#include "cpu_device/simd/table.hpp"

namespace warpgrade::cpu_device {

inline std::vector<InstructionSet> usable_sets() {
#ifdef WARPGRADE_ONLY_SET
  return {chosen_instruction_set};
#else
  std::vector<InstructionSet> sets;
  for (const InstructionSet set : {InstructionSet::portable, InstructionSet::avx2, InstructionSet::avx512}) {
    if (set <= chosen_instruction_set) sets.push_back(set);
  }
  return sets;
#endif
}

inline std::vector<const simd::Table*> usable_tables() {
  std::vector<const simd::Table*> tables;
  for (const InstructionSet set : usable_sets()) tables.push_back(&simd::table_for(set));
  return tables;
}

}  // namespace warpgrade::cpu_device
