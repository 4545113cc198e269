// A square filter of RADIUS over an image 4096 wide, read from global memory or STAGED in shared memory.

constexpr int kWidth = 4096, kSpan = 2 * RADIUS + 1;
__constant__ float weights[kSpan][kSpan] = {{0.5f, 0.25f, 0.25f}};

__device__ float pixel(const float* in, int y, int x, int height) {
  return y >= 0 && y < height && x >= 0 && x < kWidth ? in[y * kWidth + x] : 0;
}

__global__ void filter(const float* in, float* out, int height) {
  const int top = blockIdx.y * 16, left = blockIdx.x * 16, y = threadIdx.y, x = threadIdx.x;
#ifdef STAGED
  __shared__ float tile[15 + kSpan][15 + kSpan];
  for (int i = y; i < 15 + kSpan; i += 16)
    for (int j = x; j < 15 + kSpan; j += 16)
      tile[i][j] = pixel(in, top + i - RADIUS, left + j - RADIUS, height);
  __syncthreads();
#endif
  float sum = 0;
  for (int i = 0; i < kSpan; ++i) {
    for (int j = 0; j < kSpan; ++j) {
#ifdef STAGED
      sum += weights[i][j] * tile[y + i][x + j];
#else
      sum += weights[i][j] * pixel(in, top + y + i - RADIUS, left + x + j - RADIUS, height);
#endif
    }
  }
  out[(top + y) * kWidth + left + x] = sum;
}

void solve(const float* in, float* out, int n) {
  filter<<<dim3(kWidth / 16, n / kWidth / 16), dim3(16, 16)>>>(in, out, n / kWidth);
}
