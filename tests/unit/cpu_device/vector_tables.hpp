#pragma once

#include <vector>

#include "cpu_device/simd/dispatch.hpp"

namespace warpgrade::cpu_device {

inline std::vector<const simd::Table*> usable_tables() {
  std::vector tables{&simd::portable_table, &simd::table};
#ifdef __x86_64__
  if (&simd::table == &simd::avx512_table) tables.push_back(&simd::avx2_table);
#endif
  return tables;
}

}  // namespace warpgrade::cpu_device
