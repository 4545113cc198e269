#include <warpgrade/oracle.hpp>

void warpgrade::oracle(Call& call) {
  const auto a = call.input<double>("a");
  const auto b = call.input<double>("b");
  const auto c = call.input<double>("c");
  const auto d = call.expected("d");
  const bool by_rows = call.integer("layout") == 0;
  for (int row = 0; row < 8; ++row) {
    for (int column = 0; column < 8; ++column) {
      const int element = by_rows ? row * 8 + column : column * 8 + row;
      d.add(element, c[element]);
      for (int k = 0; k < 4; ++k) {
        d.add(element, by_rows ? a[row * 4 + k] * b[k * 8 + column] : a[k * 8 + row] * b[column * 4 + k]);
      }
    }
  }
}
