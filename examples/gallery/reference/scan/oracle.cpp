#include <warpgrade/oracle.hpp>

void warpgrade::oracle(Call& call) {
  const auto x = call.input<int>("x");
  const auto y = call.exact<int>("y");
  for (long i = 1; i < x.size; ++i) y[i] = y[i - 1] + x[i - 1];
}
