// Warp totals are added atomically into a Fenwick tree of doubles, which each warp then queries.
#include <cuda_runtime.h>

template <class V>
__device__ V warpSum(V v) {
  for (int d = 16; d > 0; d /= 2) v += __shfl_xor_sync(~0u, v, d);
  return v;
}

template <class V>
__device__ V warpScan(V v) {
  for (int d = 1; d < 32; d *= 2) {
    V below = __shfl_up_sync(~0u, v, d);
    if (threadIdx.x % 32 >= d) v += below;
  }
  return v;
}

__global__ void build(const float4* in, double* tree, int leaves) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float4 v = in[i];
  float s = warpSum(v.x + v.y + v.z + v.w);
  if (i % 32 == 0)
    for (int k = i / 32 + 1; k <= leaves; k += k & -k) atomicAdd(&tree[k], (double)s);
}

__global__ void query(const float4* in, float4* out, const double* tree) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  double base = 0;
  for (int k = i / 32; k > 0; k &= k - 1) base += tree[k];
  float4 v = in[i];
  v.y += v.x, v.z += v.y, v.w += v.z;
  float before = __shfl_up_sync(~0u, warpScan(v.w), 1), add = (float)base + (i % 32 ? before : 0.0f);
  out[i] = make_float4(v.x + add, v.y + add, v.z + add, v.w + add);
}

void solve(const float* in, float* out, int n) {
  static double* tree;
  if (!tree) cudaMalloc(&tree, 131073 * sizeof(double));
  cudaMemset(tree, 0, (n / 128 + 1) * sizeof(double));
  build<<<n / 1024, 256>>>((const float4*)in, tree, n / 128);
  query<<<n / 1024, 256>>>((const float4*)in, (float4*)out, tree);
}
