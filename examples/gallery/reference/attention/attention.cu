#include <cmath>

constexpr int THREADS = 64;

// A block for each query. Its scores lie in shared memory.
__global__ void attend(const float* q, const float* k, const float* v, float* out, int length, int depth,
                       bool causal) {
  extern __shared__ float scores[];
  const int row = blockIdx.y * length + blockIdx.x, first = blockIdx.y * length;
  const int keys = causal ? blockIdx.x + 1 : length;
  for (int j = threadIdx.x; j < keys; j += THREADS) {
    float dot = 0;
    for (int d = 0; d < depth; ++d) dot += q[row * depth + d] * k[(first + j) * depth + d];
    scores[j] = dot * rsqrtf(depth);
  }
  __syncthreads();
  float highest = -INFINITY;
  for (int j = 0; j < keys; ++j) highest = fmaxf(highest, scores[j]);
  for (int d = threadIdx.x; d < depth; d += THREADS) {
    float sum = 0, total = 0;
    for (int j = 0; j < keys; ++j) {
      const float weight = expf(scores[j] - highest);
      sum += weight * v[(first + j) * depth + d];
      total += weight;
    }
    out[row * depth + d] = sum / total;
  }
}

void attention(const float* q, const float* k, const float* v, float* out, int heads, int length, int depth,
               bool causal) {
  attend<<<dim3(length, heads), THREADS, length * sizeof(float)>>>(q, k, v, out, length, depth, causal);
}
