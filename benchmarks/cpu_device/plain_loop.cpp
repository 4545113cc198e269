// The yardstick: plain_loop SIZE REPEATS multiplies square matrices in i-j-k order. Built with g++ -O2.
#include <cstdlib>
#include <string>
#include <vector>

namespace {

[[gnu::noinline]] void multiply(const float* a, const float* b, float* c, int n) {
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) {
      float sum = 0;
      for (int k = 0; k < n; ++k) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
  }
  asm volatile("" ::: "memory");
}

}  // namespace

int main(int count, char** words) {
  if (count != 3) return 2;
  const int n = std::stoi(words[1]);
  std::vector<float> a(static_cast<std::size_t>(n) * n);
  for (float& value : a) value = static_cast<float>(drand48());
  const std::vector<float> b = a;
  std::vector<float> c(a.size());
  for (int repeat = std::stoi(words[2]); repeat > 0; --repeat) multiply(a.data(), b.data(), c.data(), n);
  return 0;
}
