#include <warpgrade/oracle.hpp>

// The product of A with its rows summed in pairs and B with its columns summed in pairs.
void warpgrade::oracle(Call& call) {
  const long n = call.integer("N");
  const auto a = call.input<int>("matA");
  const auto b = call.input<int>("matB");
  const auto rows = call.scratch_matrix<unsigned>(n / 2, n);
  const auto columns = call.scratch_matrix<unsigned>(n, n / 2);
  for (long r = 0; r < n / 2; ++r) {
    for (long k = 0; k < n; ++k) rows(r, k) = unsigned(a[2 * r * n + k]) + unsigned(a[(2 * r + 1) * n + k]);
  }
  for (long k = 0; k < n; ++k) {
    for (long c = 0; c < n / 2; ++c)
      columns(k, c) = unsigned(b[k * n + 2 * c]) + unsigned(b[k * n + 2 * c + 1]);
  }
  call.expect_product("output", rows, columns);
}
