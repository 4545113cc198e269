// Each KIND isolates one pattern of access, which P and Q size. It has the buffers of a scan, but computes
// none.
#include <cuda_runtime.h>

__device__ unsigned mix(unsigned x) {
  x *= 0x9e3779b9u;
  x ^= x >> 15;
  x *= 0x85ebca6bu;
  return x ^ x >> 13;
}

__global__ void probe(const float* __restrict__ in, float* __restrict__ out, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
#if KIND == 1  // strided read
  if (in[i * P] > 5) out[0] = 1;
#elif KIND == 2  // strided write
  out[i * P] = 1;
#elif KIND == 3  // strided update
  out[i * P] += 1;
#elif KIND == 4  // transposed write in runs of P
  int r = i / P;
  out[(r % (4096) * (4096 / P) + r / 4096) * P + i % P] = 1;
#elif KIND == 5  // transposed read in runs of P
  int r = i / P;
  if (in[(r % (4096) * (4096 / P) + r / 4096) * P + i % P] > 5) out[0] = 1;
#elif KIND == 6  // chunk read
  float s = 0;
#pragma unroll 4
  for (int j = 0; j < P; ++j) s += in[i * P + j];
  if (s > 1e9f) out[0] = 1;
#elif KIND == 7  // chunk write
#pragma unroll 4
  for (int j = 0; j < P; ++j) out[i * P + j] = j;
#elif KIND == 8  // grid-stride read with Q in flight
  float s = 0;
#pragma unroll 1
  for (int j = i; j < n; j += Q * P * 256)
    for (int q = 0; q < Q; ++q) s += in[(j + q * P * 256) & (n - 1)];
  if (s > 1e9f) out[0] = 1;
#elif KIND == 9  // grid-stride copy
#pragma unroll 1
  for (int j = i; j < n; j += Q * P * 256)
    for (int q = 0; q < Q; ++q) out[(j + q * P * 256) & (n - 1)] = in[(j + q * P * 256) & (n - 1)];
#elif KIND == 10  // Q launches that copy P elements
  out[i] = in[i] + 1;
#elif KIND == 11  // random int atomics on P words
  atomicAdd((unsigned*)out + (mix(i) & (P - 1)), 1);
#elif KIND == 12  // the same with floats
  atomicAdd(out + (mix(i) & (P - 1)), 1.0f);
#elif KIND == 13  // gather
  if (in[mix(i) & (P - 1)] > 5) out[0] = 1;
#elif KIND == 14  // scatter
  out[mix(i) & (P - 1)] = 1;
#elif KIND == 15  // copy, blocks of P
  out[i] = in[i];
#elif KIND == 16  // coalesced atomics on P words
  atomicAdd(out + (i & (P - 1)), 1.0f);
#elif KIND == 17  // passes in place
  out[i] += 1;
#endif
}

void solve(const float* in, float* out, int n) {
  if (KIND <= 3 || KIND == 6 || KIND == 7)
    probe<<<n / P / 256, 256>>>(in, out, n);
  else if (KIND == 8 || KIND == 9)
    probe<<<P, 256>>>(in, out, n);
  else if (KIND == 10 || KIND == 17)
    for (int q = 0; q < Q; ++q) probe<<<P / 256, 256>>>(in, out, n);
  else if (KIND == 15)
    probe<<<n / P, P>>>(in, out, n);
  else
    probe<<<n / 256, 256>>>(in, out, n);
}
