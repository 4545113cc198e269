#include <warpgrade/oracle.hpp>

void warpgrade::oracle(Call& call) {
  const auto x = call.input<float>("x");
  const auto total = call.expected("total");
  for (long i = 0; i < x.size; ++i) total.add(0, x[i]);
}
