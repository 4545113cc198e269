#include <warpgrade/oracle.hpp>

void warpgrade::oracle(Call& call) {
  const auto before = call.input<unsigned>("x");
  const auto after = call.exact<unsigned>("x");
  unsigned sum = 0;
  for (long i = 0; i < before.size; ++i) after[i] = sum += before[i];
}
