#include <cstdint>
#include <warpgrade/oracle.hpp>

void warpgrade::oracle(Call& call) {
  const auto bytes = call.input<std::uint8_t>("bytes");
  const auto counts = call.exact<unsigned>("counts");
  for (long i = 0; i < bytes.size; ++i) ++counts[bytes[i]];
}
