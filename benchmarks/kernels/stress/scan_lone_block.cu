// A single block walks the whole input, with a float4 per thread and a carry in double.
#include <cuda_runtime.h>

template <class V>
__device__ V warpScan(V v) {
  for (int d = 1; d < 32; d *= 2) {
    V below = __shfl_up_sync(~0u, v, d);
    if (threadIdx.x % 32 >= d) v += below;
  }
  return v;
}

__global__ void scan(const float4* in, float4* out, int vectors) {
  __shared__ float ends[32];
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  double carry = 0;
  for (int i = threadIdx.x; i < vectors; i += 1024) {
    float4 v = in[i];
    v.y += v.x, v.z += v.y, v.w += v.z;
    float upTo = warpScan(v.w), before = __shfl_up_sync(~0u, upTo, 1);
    if (lane == 31) ends[warp] = upTo;
    __syncthreads();
    float all = warpScan(ends[lane]), earlier = __shfl_sync(~0u, all, max(warp - 1, 0));
    float add = (float)(carry + (warp ? earlier : 0.0f) + (lane ? before : 0.0f));
    out[i] = make_float4(v.x + add, v.y + add, v.z + add, v.w + add);
    carry += __shfl_sync(~0u, all, 31);
    __syncthreads();
  }
}

void solve(const float* in, float* out, int n) { scan<<<1, 1024>>>((const float4*)in, (float4*)out, n / 4); }
