// The same two products on an OpenCL implementation: opencl_peer naive|tiled SIZE REPEATS.
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_ENABLE_EXCEPTIONS
#include <CL/opencl.hpp>
#include <cstdlib>

namespace {

constexpr const char* source = R"(
kernel void naive(global const float* a, global const float* b, global float* c, int n) {
  const int row = get_global_id(1), column = get_global_id(0);
  if (row >= n || column >= n) return;
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[row * n + k] * b[k * n + column];
  c[row * n + column] = sum;
}

kernel void tiled(global const float* a, global const float* b, global float* c, int n) {
  local float tile_a[16][16], tile_b[16][16];
  const int x = get_local_id(0), y = get_local_id(1), row = get_global_id(1), column = get_global_id(0);
  float sum = 0;
  for (int start = 0; start < n; start += 16) {
    tile_a[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
    tile_b[y][x] = column < n && start + y < n ? b[(start + y) * n + column] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; ++k) sum += tile_a[y][k] * tile_b[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (row < n && column < n) c[row * n + column] = sum;
})";

}  // namespace

int main(int count, char** words) {
  if (count != 4) return 2;
  const int n = std::stoi(words[2]);
  std::vector<float> values(static_cast<std::size_t>(n) * n);
  for (float& value : values) value = static_cast<float>(drand48());
  const auto upload = [&] { return cl::Buffer(values.begin(), values.end(), false); };
  const cl::Buffer a = upload();
  const cl::Buffer b = upload();
  const cl::Buffer c = upload();
  cl::KernelFunctor<cl::Buffer, cl::Buffer, cl::Buffer, int> product(cl::Program(std::string(source), true),
                                                                     words[1]);
  for (int repeat = std::stoi(words[3]); repeat > 0; --repeat) {
    product(cl::EnqueueArgs(cl::NDRange(n, n), cl::NDRange(16, 16)), a, b, c, n);
  }
  // Oclgrind does not survive the destruction of the default queue and context.
  std::_Exit(cl::finish());
}
