#include <warpgrade/oracle.hpp>

void warpgrade::oracle(Call& call) {
  const auto a = call.input<Half>("a");
  const auto b = call.input<Half>("b");
  const auto c = call.input<Half>("c");
  const auto d = call.expected("d");
  const auto indexer = [&](const char* layout) {
    const bool by_rows = call.integer(layout) == 0;
    return [=](int row, int column) { return by_rows ? row * 16 + column : column * 16 + row; };
  };
  const auto in_a = indexer("a_layout");
  const auto in_b = indexer("b_layout");
  const auto in_c = indexer("c_layout");
  const auto in_d = indexer("d_layout");
  for (int row = 0; row < 16; ++row) {
    for (int column = 0; column < 16; ++column) {
      const int element = in_d(row, column);
      d.add(element, c[in_c(row, column)]);
      for (int k = 0; k < 16; ++k) d.add(element, a[in_a(row, k)] * b[in_b(k, column)]);
    }
  }
}
